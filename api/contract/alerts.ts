import { z } from 'zod'
import { ALERT_EVENTS, targetChangeSchema } from '../../rules/alerts/targets.ts'
import type { Endpoints } from '../endpoint.ts'
import { severity, time } from './common.ts'

const target = z.object({
  name: z.string(),
  type: z.enum(['webhook', 'slack']),
  source: z.enum(['file', 'saved']).describe('Those from the config file cannot be changed here'),
  project: z.string().nullable(),
  minSeverity: severity,
  events: z.array(z.enum(ALERT_EVENTS)),
})

const delivery = z.object({
  target: z.string(),
  alert: z.object({
    id: z.string(),
    event: z.enum([...ALERT_EVENTS, 'more', 'test']),
    time: z.string(),
    project: z.string().nullable(),
    severity,
    title: z.string(),
    message: z.string(),
    url: z.string(),
    issueId: z.string().nullable(),
    rule: z.string().nullable(),
    turnId: z.string().nullable(),
  }),
  state: z.enum(['queued', 'sent', 'abandoned']),
  attempts: z.int(),
  nextTry: time,
  error: z.string().nullable(),
})

export const ALERT_ENDPOINTS = {
  'GET /api/alerts': {
    summary: 'The alert targets, without their URLs and secrets, and the latest deliveries',
    answer: z.object({ targets: z.array(target), deliveries: z.array(delivery) }),
  },
  'PUT /api/alerts/targets/{name}': {
    summary: 'Adds or changes a target. What is left out stays, but a webhook with a new url needs its secret again',
    body: targetChangeSchema,
    answer: z.object({ targets: z.array(target) }),
    hint: 'Send JSON such as {"type": "webhook", "url": "https://example.com/hook", "secret": "…"}',
  },
  'DELETE /api/alerts/targets/{name}': { summary: 'Removes a target', answer: z.object({ targets: z.array(target) }) },
  'POST /api/alerts/test': {
    summary: 'Sends a test alert',
    query: z.object({ target: z.string().optional().describe('Without it, to each target') }),
    answer: z.array(z.object({ target: z.string(), error: z.string().nullable() })),
  },
} satisfies Endpoints
