import { z } from 'zod'
import { MARKS, SEVERITIES } from '../../store/finding.ts'
import type { Json } from '../../store/json.ts'

export const apiError = z.object({ error: z.string(), hint: z.string() }).meta({ id: 'Error' })

export const json = z.any() as z.ZodType<Json>
export const time = z.number().describe('Milliseconds since 1970')
export const severity = z.enum(SEVERITIES)
export const mark = z.enum(MARKS).nullable().describe("A person's verdict")
export const inProject = { project: z.string().optional().describe('Without it, all projects') }
export const reason = z.string().trim().max(1000).optional().describe('It steers the investigator')
export const searchText = z.string().trim().max(500)

export const timed = { startTime: time, durationMs: z.number().nullable() }

export const wasted = {
  wastedMs: z.number().nullable(),
  wastedTokens: z.number().nullable(),
  wastedUsd: z.number().nullable(),
}

export const findingFields = {
  project: z.string(),
  turnId: z.string(),
  findingId: z.string(),
  issueId: z.string(),
  rule: z.string(),
  severity,
  title: z.string().describe('Its issue in a sentence'),
  tool: z.string().nullable(),
  message: z.string(),
  spanIds: z.array(z.string()),
  callIds: z.array(z.string()).describe('Tells apart calls that share a span'),
  ...wasted,
  turnWastedMs: z.number().nullable(),
  turnWastedTokens: z.number().nullable(),
  turnWastedUsd: z.number().nullable(),
  mark,
  model: z
    .string()
    .nullable()
    .describe("The model that found it, with the kind of failure as `rule`. Null for a rule's"),
}
