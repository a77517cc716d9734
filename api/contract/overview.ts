import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'
import { inProject } from './common.ts'
import { timeRange } from './time-range.ts'
import { bucket, inTimeZone, period, timeline } from './timeline.ts'

const measure = z.number().nullable()

const spending = {
  inputTokens: measure,
  outputTokens: measure,
  costUsd: measure.describe('Of what has a price. It is the whole cost only when the next two are 0'),
  unpricedTokens: z.number(),
  uncountedCalls: z.int().describe('Model calls that did not fail, and told neither their tokens nor their cost'),
}

const figures = {
  turns: z.int(),
  sessions: z.int(),
  flaggedTurns: z.int().describe('Leaves out the findings of muted issues, and those marked wrong'),
  p50Ms: measure.describe('Percentiles are of closed turns, and interpolated'),
  p95Ms: measure,
  p99Ms: measure,
  ...spending,
}

const calls = {
  name: z.string().nullable(),
  calls: z.int(),
  failedCalls: z.int(),
  failureRate: measure.describe('Of the calls whose outcome is known'),
  p50Ms: measure,
  p95Ms: measure,
  turns: z.int().describe('Those with such a call'),
  flaggedTurns: z.int(),
}

const total = z.int().describe('More than there are rows when only the most called are listed')

export const OVERVIEW_ENDPOINTS = {
  'GET /api/overview': {
    summary: 'Turns, flags, latency, tokens and cost over time, by tool and by model. By default, of the latest week',
    query: timeRange.safeExtend({ ...inProject, ...inTimeZone }),
    answer: z.object({
      ...timeline,
      percentilesEstimated: z.boolean().describe('There are so many turns that percentiles are estimates, within 4%'),
      totals: z.object({ ...period, ...figures }),
      previous: z.object({ ...period, ...figures }).describe('The period of the same length before'),
      buckets: z.array(z.object({ ...bucket, ...figures })),
      tools: z.object({ rows: z.array(z.object(calls)), total }),
      models: z.object({ rows: z.array(z.object({ ...calls, ...spending })), total }),
    }),
    hint: 'Try /api/overview?from=2026-12-01T00:00:00Z&to=2026-12-08T00:00:00Z&timeZone=Europe/Paris',
  },
} satisfies Endpoints
