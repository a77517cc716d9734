import { z } from 'zod'
import { SEVERITIES } from '../../store/finding.ts'
import type { Json } from '../../store/json.ts'

const json = z.any() as z.ZodType<Json>
const text = z.string().min(1).max(2000)
const scope = z.enum(['turn', 'session']).optional().describe('With session, it looks at the earlier turns too')
const count = z.int().min(0).optional()

export const MOST_EXAMPLES = 12

export const checkSchema = z
  .discriminatedUnion('type', [
    z
      .strictObject({ type: z.literal('rule'), rule: text.optional(), severity: z.enum(SEVERITIES).optional(), scope })
      .describe('The rule stays quiet. With no rule, all stay quiet from `severity` up, which is medium by default'),
    z
      .strictObject({
        type: z.literal('tool'),
        tool: text,
        arguments: z.record(z.string(), json).optional().describe('Only the calls that have these among their own'),
        min: count.describe('1, unless max is given'),
        max: count,
        scope,
      })
      .describe('How often a tool is called'),
    z
      .strictObject({
        type: z.literal('text'),
        contains: text.optional().describe('In any case'),
        omits: text.optional(),
        matches: text.optional().describe('A regular expression'),
        scope,
      })
      .describe('What the answer says'),
    z
      .strictObject({ type: z.literal('json'), schema: z.record(z.string(), json).optional() })
      .describe('The answer is JSON, of this JSON Schema'),
    z
      .strictObject({
        type: z.literal('limit'),
        seconds: z.number().positive().optional(),
        tokens: count,
        usd: z.number().min(0).optional(),
        modelCalls: count,
        toolCalls: count,
        scope,
      })
      .describe('The most that it may take'),
    z
      .strictObject({
        type: z.literal('judge'),
        rubric: z.string().trim().min(1).max(10_000).describe('What passes, and what fails'),
        examples: z
          .array(z.strictObject({ situation: z.string().max(4000), good: z.boolean(), why: z.string().max(2000) }))
          .max(MOST_EXAMPLES)
          .optional(),
        scope,
      })
      .describe('A model judges it'),
  ])
  .superRefine((check, context) => {
    const problem = problemIn(check)
    if (problem) context.addIssue({ code: 'custom', message: problem })
  })
  .meta({ id: 'Check' })

export type Check = z.output<typeof checkSchema>
export type CheckOf<Type extends Check['type']> = Extract<Check, { type: Type }>

/** A check that could never fail, or never pass, is a mistake. */
function problemIn(check: { type: string } & Record<string, unknown>): string | undefined {
  const needs = {
    text: ['contains', 'omits', 'matches'],
    limit: ['seconds', 'tokens', 'usd', 'modelCalls', 'toolCalls'],
  }[check.type]
  if (needs?.every((key) => check[key] === undefined)) return `A ${check.type} check needs one of ${needs.join(', ')}`
  if (Number(check.min) > Number(check.max)) return 'min is over max'
  if (check.min === 0 && check.max === undefined) return 'With min 0 it needs a max'
  try {
    if (typeof check.matches === 'string') new RegExp(check.matches)
  } catch (error) {
    return (error as Error).message
  }
  return undefined
}

export const VERDICTS = ['pass', 'fail', 'unknown', 'error'] as const

export const checkResultSchema = z
  .object({
    label: z.string().describe('The check in words, or the name of its evaluator'),
    verdict: z.enum(VERDICTS).describe('unknown: what was recorded does not tell. error: the check itself failed'),
    detail: z.string(),
    model: z.string().optional().describe('The judge'),
    traceId: z.string().optional().describe("The judge's own trace"),
  })
  .meta({ id: 'CheckResult' })

export type CheckResult = z.output<typeof checkResultSchema>
