import { z } from 'zod'
import { TASK_KINDS, TASK_STATES } from '../../evals/tasks.ts'
import type { Endpoints } from '../endpoint.ts'
import { time } from './common.ts'

export const task = z
  .object({
    taskId: z.string(),
    kind: z.enum(TASK_KINDS),
    subject: z.string().describe('The name of its dataset, prompt or evaluator'),
    state: z.enum(TASK_STATES),
    done: z.int(),
    total: z.int(),
    note: z.string().describe('What it is doing, what came of it, or why it failed'),
    path: z.string().nullable().describe('The page that shows what came of it'),
    startedAt: time,
  })
  .meta({ id: 'Task' })

export const TASK_ENDPOINTS = {
  'GET /api/tasks/{taskId}': { summary: "How a model's task stands", answer: task },
  'POST /api/tasks/{taskId}/cancel': { summary: 'Stops it', answer: task },
} satisfies Endpoints
