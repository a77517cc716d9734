import { z } from 'zod'
import { SESSION_SORTS, TEXT_SOURCES, VALUE_KEYS } from '../../store/sessions.ts'
import type { Endpoints } from '../endpoint.ts'
import { inProject, searchText, severity, time, timed } from './common.ts'
import { sessionFilter } from './session-filter.ts'
import { token } from './token.ts'
import { turnFacts } from './turns.ts'

const session = z
  .object({
    project: z.string(),
    sessionId: z.string(),
    userId: z.string().nullable(),
    firstTurnId: z.string(),
    name: z.string(),
    input: z.string().nullable().describe('The start of its first question'),
    ...timed,
    lastTurnTime: time,
    turns: z.int(),
    inputTokens: z.number().nullable(),
    outputTokens: z.number().nullable(),
    costUsd: z.number().nullable(),
    flags: z
      .array(
        z.object({
          rule: z.string(),
          severity,
          findings: z.int(),
          message: z.string().describe('Of the worst'),
          model: z.string().nullable().describe("The model that found them. Null for a rule's"),
        }),
      )
      .describe('Leaves out the findings of muted issues, and those marked wrong'),
  })
  .meta({ id: 'Session' })

const listedSession = session.extend({
  sharesId: z.boolean().describe('Another project has a session of this id'),
  slowestTurnMs: z.number().nullable().describe('Among the turns that meet the filter'),
  matchingTurnId: z.string().nullable().describe('The turn that the filter or the sort points to'),
  excerpt: z
    .object({
      turnId: z.string(),
      source: z.enum(TEXT_SOURCES),
      tool: z.string().nullable(),
      parts: z.array(z.object({ text: z.string(), marked: z.boolean() })),
    })
    .nullable()
    .describe('Where q was found'),
})

const count = z.int().min(0)
const counts = { total: count, flagged: count }
const limit = z.coerce.number<number>().int().min(1).max(200).default(50)
const sort = z.enum(SESSION_SORTS)
const snapshot = z.object({ ...counts, time: count.max(8.64e15), seq: count, revision: count })
const cursor = z.object({
  snapshot,
  sort,
  side: z.enum(['after', 'before']),
  key: z.tuple([z.number(), z.number(), z.hex()]),
})

export const SESSION_ENDPOINTS = {
  'GET /api/sessions': {
    summary: 'A page of sessions. One and the same turn must meet all conditions on a turn',
    query: sessionFilter
      .safeExtend({
        sort: sort
          .default('flagged')
          .describe('By worst severity, last turn, slowest turn that meets the filter, cost, or number of turns'),
        limit,
        cursor: token(cursor, 'is not the next or previous of a page; leave it out for the first page').optional(),
      })
      .refine((query) => !query.cursor?.sort || query.cursor.sort === query.sort, {
        path: ['cursor'],
        message: 'belongs to another sort; leave it out for the first page',
      }),
    answer: z.object({
      sessions: z.array(listedSession),
      ...counts,
      preceding: count.describe('How many sessions come before this page'),
      previous: z.string().nullable().describe('The cursor of the page before'),
      next: z.string().nullable().describe('The cursor of the page after. It leaves out turns that arrive meanwhile'),
      snapshot: z.string().describe('For /api/session-news'),
    }),
    hint: 'A query looks like /api/sessions?last=24h&rule=tool-loop&minDurationMs=30000&sort=slowest',
  },
  'GET /api/session-news': {
    summary: 'How many sessions have come to meet a filter, or been flagged, since its list was read',
    query: sessionFilter.safeExtend({ since: token(snapshot, 'is not the snapshot of a page of sessions') }),
    answer: z.object(counts),
  },
  'GET /api/session-values': {
    summary: 'The values that a key of the filter can take, with the sessions that each would leave',
    query: sessionFilter.safeExtend({
      key: z.enum(VALUE_KEYS),
      containing: searchText.optional().describe('A part of the value or its label'),
      limit,
    }),
    answer: z.object({
      values: z.array(
        z.object({
          value: z.string(),
          label: z.string(),
          sessions: count,
          byModel: z.boolean().describe('A kind of failure or an issue that only a model has found'),
        }),
      ),
      truncated: z.boolean().describe('There are more than the limit'),
    }),
    hint: 'Try /api/session-values?key=tool&last=7d',
  },
  'GET /api/sessions/{sessionId}': {
    summary: 'A session and its turns. Without a project, the session of that id that was active last',
    query: z.object(inProject),
    answer: z.object({
      session,
      turns: z.array(z.object({ ...turnFacts, findings: z.int(), severity: severity.nullable() })),
    }),
  },
} satisfies Endpoints
