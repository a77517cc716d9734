import { z } from 'zod'
import { json, time } from './common.ts'

const table = {
  sql: z.string(),
  columns: z.array(z.string()),
  rows: z.array(z.array(json)).describe('The first ones'),
  rowCount: z.int(),
}

const view = z.discriminatedUnion('type', [
  z.object({ type: z.literal('table'), ...table }),
  z.object({
    type: z.literal('chart'),
    ...table,
    title: z.string(),
    kind: z.enum(['bar', 'line']),
    x: z.string(),
    y: z.array(z.string()),
    splitBy: z.string().nullable(),
  }),
])

const claim = z.object({
  kind: z.enum(['figure', 'id']),
  start: z.int().describe('In UTF-16 units of the answer'),
  end: z.int(),
  verified: z.boolean(),
  callId: z.string().nullable().describe('The call whose result holds the figure'),
})

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; seq: z.ZodInt; at: typeof time } & Shape> {
  return z.object({ type: z.literal(type), seq: z.int(), at: time, ...shape })
}

/** Parsing an event of the log with this leaves out what only the harness needs. */
export const chatEvent = z
  .discriminatedUnion('type', [
    event('started', { question: z.string(), model: z.string(), traceId: z.string().nullable() }),
    event('noted', { text: z.string().describe('What the harness told the model') }),
    event('replied', {
      text: z.string(),
      calls: z.array(z.object({ id: z.string(), tool: z.string(), arguments: z.string() })),
      usage: z
        .object({ input: z.number(), cacheRead: z.number(), cacheWrite: z.number(), output: z.number() })
        .nullable(),
      warning: z.string().optional(),
    }),
    event('planned', {
      items: z.array(
        z.object({
          id: z.int(),
          text: z.string(),
          state: z.enum(['open', 'done', 'blocked']),
          reason: z.string().nullable(),
        }),
      ),
    }),
    event('approval_asked', { callId: z.string(), action: z.string() }),
    event('approval_given', { callId: z.string(), approved: z.boolean() }),
    event('tool_done', {
      callId: z.string(),
      tool: z.string(),
      ok: z.boolean(),
      durationMs: z.number(),
      text: z.string().describe('What the model was shown'),
      handle: z.string().optional().describe('Set where that is a preview'),
      view: view.optional(),
    }),
    event('finish_refused', { reasons: z.array(z.string()) }),
    event('compacted', { summary: z.string() }),
    event('ended', {
      ended: z.enum(['finished', 'forced', 'cancelled', 'error']),
      cutOff: z.literal(true).optional().describe('The error is that the server stopped'),
      answer: z.string().describe('Markdown'),
      claims: z.array(claim),
    }),
  ])
  .meta({ id: 'ChatEvent' })

export const chatDraft = z
  .object({ type: z.literal('draft'), text: z.string(), answer: z.string() })
  .describe('All that the model has written of its present reply. The answer in it has not been checked')
