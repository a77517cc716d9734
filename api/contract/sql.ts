import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'
import { json } from './common.ts'

export const SQL_ENDPOINTS = {
  'POST /api/sql': {
    summary: 'Runs one read-only statement over the views',
    body: z.object({ sql: z.string() }),
    answer: z.object({
      columns: z.array(z.string()),
      rows: z.array(z.array(json)).describe('Integers past 2^53 are strings'),
      truncated: z.boolean(),
    }),
    hint: 'Send JSON such as {"sql": "SELECT * FROM turns LIMIT 10"}',
  },
} satisfies Endpoints
