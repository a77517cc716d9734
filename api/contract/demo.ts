import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'

const demo = z
  .object({
    state: z.enum(['absent', 'sending', 'scanning', 'evaluating', 'loaded', 'failed']),
    project: z.string().describe('Where its turns go'),
    progress: z
      .object({ done: z.int(), total: z.int() })
      .nullable()
      .describe('Sessions sent, while it is sending, and trials run, while it is evaluating'),
    failure: z.string().nullable().describe('Why it failed'),
  })
  .meta({ id: 'Demo' })

export const DEMO_ENDPOINTS = {
  'GET /api/demo': { summary: 'Whether the demo is loaded, or how far it is', answer: demo },
  'PUT /api/demo': {
    summary: 'Start loading the demo, or complete a load that failed. It is never stored twice, and sends no alerts.',
    answer: demo,
  },
} satisfies Endpoints
