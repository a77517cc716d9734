import { z } from 'zod'
import { DIALECT_IDS } from '../../store/dialects.ts'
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
  'GET /api/sql/schema': {
    summary: 'The views that SQL can read, with their columns',
    answer: z.object({
      dialect: z.enum(DIALECT_IDS),
      views: z.array(
        z.object({
          name: z.string(),
          description: z.string(),
          columns: z.array(
            z.object({
              name: z.string(),
              type: z.string().describe('As the database names it'),
              description: z.string().nullable().describe('Null where the name says it all'),
            }),
          ),
        }),
      ),
    }),
  },
} satisfies Endpoints
