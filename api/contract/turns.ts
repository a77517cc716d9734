import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'
import { findingFields, inProject, json, searchText, time, timed } from './common.ts'
import { label } from './labels.ts'

const usage = {
  inputTokens: z.number().nullable().describe('Cached ones included'),
  cachedInputTokens: z.number().nullable(),
  cacheWriteTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
  costUsd: z.number().nullable(),
}

export const turnFacts = {
  project: z.string(),
  turnId: z.string(),
  sessionId: z.string(),
  userId: z.string().nullable(),
  name: z.string(),
  agent: z.string().nullable(),
  isAgent: z.boolean().describe('False for a trace with no agent, model or tool span'),
  closed: z.boolean(),
  spanCount: z.int(),
  ...timed,
  ...usage,
}

const role = z.enum(['system', 'user', 'assistant', 'tool'])

const call = {
  callId: z.string().describe("Its span's id, unless it has no span of its own"),
  spanId: z.string(),
  agent: z.string().nullable(),
  error: z.string().nullable(),
  ...timed,
}

const modelCall = z.object({
  ...call,
  ...usage,
  kind: z.enum(['model', 'embedding']),
  model: z.string().nullable(),
  provider: z.string().nullable(),
  failed: z.boolean(),
  finishReason: z.enum(['stop', 'tools', 'length', 'filtered']).nullable(),
  resumed: z.boolean().describe("It takes up the user's response to an earlier reply of this turn"),
  isAside: z.boolean().describe('The harness made it for itself, as for a title or a summary'),
})

const toolCall = z.object({
  ...call,
  position: z.int().describe('In one sequence with the messages'),
  tool: z.string(),
  arguments: z.string().nullable(),
  result: z.string().nullable(),
  failed: z.boolean().nullable(),
  source: z.enum(['span', 'messages']).describe('With messages, spanId is the model call that asked for it'),
  providerCallId: z.string().nullable(),
  requestedBy: z.string().nullable(),
})

const spanOutline = {
  traceId: z.string(),
  spanId: z.string(),
  parentSpanId: z.string().nullable(),
  name: z.string(),
  kind: z.enum(['agent', 'model', 'embedding', 'tool', 'retrieval', 'step', 'other']),
  status: z.enum(['unset', 'ok', 'error']),
  ...timed,
}

const attributes = z.record(z.string(), json)

const digest = z.string().describe('Equal where the whole texts are')

const stretch = z.object({
  startTime: time,
  durationMs: z.number(),
  cause: z.enum(['model', 'tool', 'person', 'other', 'idle']),
  name: z.string().describe('The model, the tool or the span'),
  spanId: z.string().nullable(),
  innermost: z.string().nullable().describe('The innermost span that was running'),
})

const part = z.object({
  type: z.enum(['text', 'call', 'result', 'data']),
  role: role.nullable(),
  tool: z.string().nullable(),
  text: z.string(),
  failed: z.boolean(),
})

export const TURN_ENDPOINTS = {
  'GET /api/turns/{traceId}': {
    summary: 'A turn without its payloads. A text that was cut ends in an ellipsis',
    answer: z.object({
      turn: z.object({ ...turnFacts, input: z.string().nullable(), output: z.string().nullable() }),
      messages: z.array(
        z.object({ spanId: z.string(), position: z.int(), role, text: z.string(), cut: z.boolean(), digest }),
      ),
      modelCalls: z.array(modelCall),
      toolCalls: z.array(toolCall.extend({ argumentsDigest: digest.nullable(), resultDigest: digest.nullable() })),
      spans: z.array(z.object(spanOutline)).describe('A parent that is missing, or would close a cycle, is null'),
      findings: z.array(z.object({ ...findingFields, muted: z.boolean() })),
      labels: z.array(label),
      isReplay: z.boolean().describe('Then it is in no session, and its findings are in no issue'),
      criticalPath: z.array(stretch).describe('What the turn was waiting for, from its start to its end'),
    }),
  },
  'GET /api/turns/{traceId}/tool-calls/{callId}': { summary: 'One tool call, whole', answer: toolCall },
  'GET /api/matches': {
    summary: 'The messages and calls of a session or a turn that hold the words, or else the most of them',
    query: z
      .object({
        ...inProject,
        session: z.string().optional(),
        turn: z.string().toLowerCase().optional(),
        q: searchText.min(1),
        inSpans: z.stringbool().default(false).describe("Also look at the spans' names and status messages"),
      })
      .refine(({ session, turn }) => (session === undefined) !== (turn === undefined), 'give either session or turn'),
    answer: z.object({
      patterns: z.array(z.string()).describe('Opaque regular expressions, only for highlighting the words'),
      matches: z.array(
        z.object({
          turnId: z.string(),
          spanId: z.string(),
          callId: z.string().nullable(),
          position: z.int().nullable(),
        }),
      ),
      truncated: z.boolean(),
    }),
    hint: 'Try /api/matches?session=ID&q=refund',
  },
  'GET /api/traces/{traceId}/spans/{spanId}/content': {
    summary: 'What went into a span and what came out, whichever dialect it is written in',
    answer: z.object({ input: z.array(part), output: z.array(part), error: z.string().nullable() }),
  },
  'GET /api/traces/{traceId}/spans/{spanId}': {
    summary: 'One span, as it was sent',
    answer: z.object({
      ...spanOutline,
      project: z.string(),
      statusMessage: z.string().nullable(),
      attributes,
      events: z
        .array(z.object({ name: z.string(), timeNs: z.string(), attributes, body: z.any().optional() }))
        .describe('Its log records too, which have a body'),
      resource: attributes,
      scope: z.string(),
      extras: z.any().describe('Links, flags and the other parts of OTLP that are seldom read'),
    }),
  },
} satisfies Endpoints
