import { z } from 'zod'
import { nameSchema } from '../../evals/case.ts'
import { checkSchema } from '../../evals/checks/check.ts'
import type { Endpoints } from '../endpoint.ts'

const summary = z.object({
  name: z.string(),
  version: z.int().describe('The one in use'),
  check: checkSchema,
  label: z.string().describe('The check in words'),
  isAligned: z.boolean().nullable().describe('Null for all but a judge'),
})

export const EVALUATOR_ENDPOINTS = {
  'GET /api/evaluators': { summary: 'The evaluators', answer: z.object({ evaluators: z.array(summary) }) },
  'POST /api/evaluators': {
    summary: 'Makes an evaluator',
    body: z.strictObject({ name: nameSchema, check: checkSchema }),
    answer: z.object({ name: z.string(), version: z.int() }),
  },
} satisfies Endpoints
