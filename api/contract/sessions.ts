import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'
import { inProject, severity, timed } from './common.ts'
import { turnFacts } from './turns.ts'

const session = z
  .object({
    project: z.string(),
    sessionId: z.string(),
    userId: z.string().nullable(),
    name: z.string(),
    input: z.string().nullable().describe('The start of its first question'),
    ...timed,
    turns: z.int(),
    inputTokens: z.number().nullable(),
    outputTokens: z.number().nullable(),
    costUsd: z.number().nullable(),
    flags: z
      .array(z.object({ rule: z.string(), severity, findings: z.int() }))
      .describe('Leaves out the findings of muted issues, and those marked wrong'),
  })
  .meta({ id: 'Session' })

export const SESSION_ENDPOINTS = {
  'GET /api/sessions': {
    summary: 'Flagged sessions first, then the newest',
    query: z.object({
      ...inProject,
      withOtherTraces: z.stringbool().default(false),
      limit: z.coerce.number<number>().int().min(1).max(200).default(50),
      offset: z.coerce.number<number>().int().min(0).default(0),
    }),
    answer: z.object({ sessions: z.array(session), total: z.int(), flagged: z.int() }),
    hint: 'Try /api/sessions?project=NAME&limit=50&offset=0',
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
