import { z } from 'zod'
import type { Endpoints } from '../endpoint.ts'
import { findingFields, json, timed } from './common.ts'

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

export const TURN_ENDPOINTS = {
  'GET /api/turns/{traceId}': {
    summary: "A turn's messages, calls, spans and findings. Long texts are cut",
    answer: z.object({
      turn: z.object({ ...turnFacts, input: z.string().nullable(), output: z.string().nullable() }),
      messages: z.array(z.object({ spanId: z.string(), position: z.int(), role, text: z.string() })),
      modelCalls: z.array(modelCall),
      toolCalls: z.array(toolCall),
      spans: z.array(z.object(spanOutline)),
      findings: z.array(z.object(findingFields)),
    }),
  },
  'GET /api/traces/{traceId}/spans/{spanId}': {
    summary: 'One span, whole',
    answer: z.object({
      ...spanOutline,
      project: z.string(),
      statusMessage: z.string().nullable(),
      attributes,
      events: z.array(z.object({ name: z.string(), timeNs: z.string(), attributes })),
      resource: attributes,
      scope: z.string(),
      extras: z.any().describe('Links, flags and the other parts of OTLP that are seldom read'),
    }),
  },
} satisfies Endpoints
