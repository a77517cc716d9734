import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'

export const SERVER_ENDPOINTS = {
  'GET /api/health': {
    summary: 'At 0 pending turns, everything acknowledged is in the views and has been scanned',
    answer: z.object({ status: z.literal('ok'), pendingTurns: z.int() }),
  },
  'GET /api/projects': {
    summary: 'Each project, with its counts',
    answer: z.array(
      z.object({
        project: z.string(),
        turns: z.int(),
        otherTraces: z.int().describe('Traces with no agent, model or tool span'),
        spans: z.int(),
      }),
    ),
  },
  'GET /api/openapi.json': { summary: 'This description', answer: z.any() },
} satisfies Endpoints
