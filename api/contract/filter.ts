import { z } from 'zod'
import { REASONS } from '../../agent/filter/reading.ts'
import { SESSION_SORTS } from '../../store/sessions.ts'
import type { Endpoints } from '../endpoint.ts'
import { searchText } from './common.ts'
import { inTimeZone } from './timeline.ts'

const request = z.object({
  text: searchText.describe('Such as "refund failures over 30 s this week"'),
  project: z.string().optional().describe('Where names are looked for. Without it, all projects'),
  timeZone: inTimeZone.timeZone.describe('Days begin at midnight on its clocks'),
})

const filter = z
  .object({
    project: z.string(),
    from: z.iso.datetime(),
    to: z.iso.datetime(),
    last: z.string(),
    flagged: z.literal(true),
    failed: z.literal(true),
    rule: z.string(),
    tool: z.string(),
    model: z.string(),
    user: z.string(),
    minDurationMs: z.number(),
    maxDurationMs: z.number(),
    minCostUsd: z.number(),
    maxCostUsd: z.number(),
    q: z.string(),
    sort: z.enum(SESSION_SORTS),
  })
  .partial()
  .meta({ id: 'Filter', description: 'A query for /api/sessions' })

const reading = z.object({
  filter,
  unread: z
    .array(
      z.object({
        words: z.string(),
        reason: z.enum(REASONS).describe('conflict: a key would need a second value, or nothing could meet it'),
        choices: z.array(filter).describe('The first few things that ambiguous words could mean'),
      }),
    )
    .describe('The words that had no effect on the filter'),
})

export const FILTER_ENDPOINTS = {
  'GET /api/filter': {
    summary: 'Reads plain words as a filter for sessions. It never calls a model',
    query: request,
    answer: reading.extend({ modelCanHelp: z.boolean().describe('POST /api/filter would call a model') }),
    hint: 'Try /api/filter?text=slowest+sessions+yesterday&timeZone=Europe/Paris',
  },
  'POST /api/filter': {
    summary: 'The same, with one call to the model for the words that are unknown',
    body: request,
    answer: reading.extend({
      added: z.array(z.object({ words: z.string(), filter })).describe("The parts of the filter that are the model's"),
      note: z.string().nullable().describe('Why the call failed, or that some of its reply was left out'),
    }),
    hint: 'Send { "text": "slowest sessions yesterday", "timeZone": "Europe/Paris" }',
  },
} satisfies Endpoints
