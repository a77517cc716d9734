import { z } from 'zod'

const agent = z.strictObject({
  url: z.url({ protocol: /^https?$/ }),
  headers: z.record(z.string().regex(/^[\w-]+$/, 'This is no name of a header'), z.string()).default({}),
})

/** The `replay` section of the config file. */
export const replaySettingsSchema = z.strictObject({
  timeoutSeconds: z.number().positive().max(86_400).default(300),
  /** Model calls, beyond one for each call in the recording. */
  maxSteps: z.int().min(1).max(1000).default(25),
  /** The SDKs send a batch every 5 s. */
  spanWaitSeconds: z.number().min(0).max(600).default(7),
  keepTraces: z.int().min(100).default(10_000),
  agents: z.array(agent).default([]),
})

export type ReplaySettings = z.output<typeof replaySettingsSchema>
