import { z } from 'zod'
import type { Json } from '../../store/json.ts'
import { conductSchema } from '../conduct.ts'

const json = z.any() as z.ZodType<Json>
const model = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .optional()
  .describe("Such as anthropic:claude-haiku-5-5. By default the chat's")

const modelTarget = z
  .strictObject({ type: z.literal('model'), model })
  .describe('Tools are answered from the recording')

const httpTarget = z
  .strictObject({
    type: z.literal('http'),
    url: z.url({ protocol: /^https?$/, error: 'An address begins with http:// or https://' }).max(2000),
  })
  .describe('Your own agent')

const assistantTarget = z
  .strictObject({
    type: z.literal('assistant'),
    model,
    settings: z
      .strictObject({
        plan: z.enum(['tool', 'inline']),
        maxSteps: z.int().min(2).max(200),
        historyTokens: z.int().min(1000),
      })
      .partial()
      .optional(),
  })
  .describe("Tracehound's assistant, with its real tools")

/** What the API and the assistant can name. A command is not among them. */
export const targetSchema = z
  .discriminatedUnion('type', [modelTarget, httpTarget, assistantTarget])
  .meta({ id: 'Target' })

export type SafeTarget = z.output<typeof targetSchema>

/** What a case is replayed against. Only the command line can give a command. */
export type Target = SafeTarget | { type: 'command'; command: string }

/** In place of the recorded system prompt. For the assistant, in place of its prompt or skill of that name. */
export interface PromptText {
  name: string
  text: string
}

export const MAX_PROMPT_LENGTH = 200_000

export const promptChoiceSchema = z
  .strictObject({
    name: z
      .string()
      .trim()
      .min(1)
      .max(100)
      .optional()
      .describe("A stored prompt. With a text, the assistant's prompt or skill that it replaces"),
    version: z.int().min(0).optional().describe('By default the one in use'),
    text: z.string().min(1).max(MAX_PROMPT_LENGTH).optional(),
  })
  .refine(
    ({ name, version, text }) => (text === undefined ? name !== undefined : version === undefined),
    'A prompt is a name, perhaps with a version, or else a text',
  )

const ENDINGS = ['answered', 'diverged', 'unfinished', 'error'] as const

export const replaySchema = conductSchema.extend({
  traceId: z.string().nullable(),
  ended: z
    .enum(ENDINGS)
    .describe(
      'diverged: it made a call that was never recorded. unfinished: the agent crashed, or ran out of steps or time, ' +
        'which is its failure. error: it could not be tried, which says nothing of it',
    ),
  note: z.string().describe('Why, unless it answered'),
  divergence: z
    .object({
      tool: z.string(),
      arguments: json,
      nearest: json.describe('The recorded arguments that are most like them'),
    })
    .nullable(),
})

export type Replay = z.output<typeof replaySchema>
