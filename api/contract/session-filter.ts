import { z } from 'zod'
import type { SessionFilter } from '../../store/sessions.ts'
import { inProject } from './common.ts'

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }

const isoTime = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'expected a time such as 2026-12-01T09:30:00Z')
  .transform(Date.parse)
const stretch = z
  .string()
  .regex(/^[1-9]\d{0,3}[mhdw]$/, 'expected a stretch such as 90m, 24h, 7d or 2w')
  .transform((text) => Number.parseInt(text, 10) * UNIT_MS[text.at(-1) as keyof typeof UNIT_MS])
const amount = z.coerce.number<number | string>('expected a number').min(0)
const words = z
  .string()
  .max(500)
  .transform((text) => text.trim() || undefined)

/** Which sessions to show. Its keys are also those of the page /sessions. */
export const sessionFilter = z
  .object({
    ...inProject,
    from: isoTime.optional().describe('A turn began at or after this ISO time'),
    to: isoTime.optional().describe('That turn began before this ISO time'),
    last: stretch.optional().describe('Without from and to: that turn began in the last 90m, 24h, 7d, 2w…'),
    flagged: z.stringbool().optional().describe('If true, that turn has a finding that is not muted or marked wrong'),
    rule: z.string().optional().describe('That turn has a finding of this rule, even a muted one'),
    issue: z.string().optional().describe('That turn has a finding of this issue, even a muted one'),
    tool: z.string().optional().describe('That turn called this tool'),
    model: z.string().optional().describe('That turn called this model'),
    failed: z.stringbool().optional().describe('If true, a call of that turn failed: of the tool or model, if named'),
    minDurationMs: amount.optional().describe('That turn took at least so long'),
    maxDurationMs: amount.optional().describe('That turn took at most so long'),
    minCostUsd: amount.optional().describe('The whole session cost at least so much'),
    maxCostUsd: amount.optional().describe('The whole session cost at most so much'),
    user: z.string().optional().describe("A turn of the session is this user's"),
    q: words
      .optional()
      .describe(
        'Words and "quoted phrases" that all occur in the messages or tool calls of the session; or the id of a session, turn or user',
      ),
    withOtherTraces: z.stringbool().optional().describe('If true, also traces with no agent, model or tool span'),
  })
  .superRefine((filter, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message })
    if (Number(filter.from) >= Number(filter.to)) refuse('to', 'must be after from')
    if (Number(filter.minDurationMs) > Number(filter.maxDurationMs)) refuse('maxDurationMs', 'is below minDurationMs')
    if (Number(filter.minCostUsd) > Number(filter.maxCostUsd)) refuse('maxCostUsd', 'is below minCostUsd')
  }) satisfies z.ZodType<SessionFilter>
