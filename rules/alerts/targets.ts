import { z } from 'zod'
import { SEVERITIES, type Severity } from '../../store/finding.ts'
import { stableId } from '../../store/ids.ts'

export const ALERT_EVENTS = ['new', 'regressed', 'spike', 'loop'] as const
export const DEFAULT_SEVERITY: Severity = 'medium'

const common = {
  /** Without one, a target goes by its type and a hash of its url, so that queued alerts find it again. */
  name: z.string().min(1).optional(),
  url: z.string().min(1),
  project: z.string().min(1).optional(),
  minSeverity: z.enum(SEVERITIES).default(DEFAULT_SEVERITY),
  events: z.array(z.enum(ALERT_EVENTS)).default([...ALERT_EVENTS]),
}

export const targetsSchema = z
  .array(
    z.discriminatedUnion('type', [
      z.strictObject({ type: z.literal('webhook'), secret: z.string().min(1), ...common }),
      z.strictObject({ type: z.literal('slack'), ...common }),
    ]),
  )
  .transform((targets) =>
    targets.map((target) => ({ ...target, name: target.name ?? `${target.type}-${stableId(target.url).slice(0, 4)}` })),
  )
  .refine(
    (targets) => new Set(targets.map(({ name }) => name)).size === targets.length,
    'Two targets have the same name or url. Give each a name of its own',
  )

/** `fetch` refuses one with a password. */
export const targetUrlSchema: z.ZodType<string, string> = z
  .url({ protocol: /^https?$/, error: 'it must be an address that begins with http:// or https://', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'it cannot hold a user name or password')

/** A target as the API takes it. What is left out stays as it is. */
export const targetChangeSchema = z.strictObject({
  type: z.enum(['webhook', 'slack']),
  project: common.project.nullable().describe('Null for all projects'),
  minSeverity: z.enum(SEVERITIES).optional(),
  url: targetUrlSchema.optional(),
  secret: z.string().min(1).optional(),
  events: z.array(z.enum(ALERT_EVENTS)).min(1, 'choose at least one').optional(),
})

export type TargetChange = z.infer<typeof targetChangeSchema>

export type AlertTarget = z.infer<typeof targetsSchema>[number]

/** The body of a webhook. */
export interface Alert {
  id: string
  /** `more` stands for the alerts that a flood holds back; `test` is sent on request. */
  event: (typeof ALERT_EVENTS)[number] | 'more' | 'test'
  time: string
  project: string | null
  severity: Severity
  title: string
  message: string
  /** Where to look: the turn for a running loop, else the issue. */
  url: string
  issueId: string | null
  rule: string | null
  turnId: string | null
}
