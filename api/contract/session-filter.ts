import { z } from 'zod'
import type { SessionFilter } from '../../store/sessions.ts'
import { inProject, searchText } from './common.ts'
import { timeRange } from './time-range.ts'

const onlyTrue = z.stringbool().refine(Boolean, 'can only be true; leave it out for all sessions')
const amount = z.coerce.number<number | string>('expected a number').min(0)
const words = searchText.transform((text) => text || undefined)

/** Which sessions to show. Its keys are also those of the page /sessions. */
export const sessionFilter = timeRange
  .safeExtend({
    ...inProject,
    flagged: onlyTrue.optional().describe('Only true: that turn has a finding that is not muted or marked wrong'),
    rule: z.string().optional().describe('That turn has a finding of this rule, even a muted one'),
    issue: z.string().optional().describe('That turn has a finding of this issue, even a muted one'),
    tool: z.string().optional().describe('That turn called this tool'),
    model: z.string().optional().describe('That turn called this model'),
    failed: onlyTrue.optional().describe('Only true: a call of that turn failed: of the tool or model, if named'),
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
    if (Number(filter.minDurationMs) > Number(filter.maxDurationMs)) refuse('maxDurationMs', 'is below minDurationMs')
    if (Number(filter.minCostUsd) > Number(filter.maxCostUsd)) refuse('maxCostUsd', 'is below minCostUsd')
  }) satisfies z.ZodType<SessionFilter>
