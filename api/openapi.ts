import { OpenApiGeneratorV31, type RouteConfig } from '@asteasolutions/zod-to-openapi'
import { z } from 'zod'
import { OTLP_PATHS } from '../collector/http.ts'
import { chatDraft, chatEvent } from './contract/chat-events.ts'
import { apiError } from './contract/common.ts'
import { ENDPOINTS } from './contract/index.ts'
import { DATA_FILE_ROUTES } from './data.ts'
import { DATASET_FILE_ROUTES } from './datasets.ts'
import { type Endpoint, splitRoute } from './endpoint.ts'
import { EXPORT_ROUTE } from './export.ts'

export function describeApi(version: string): object {
  const routes = [
    ...Object.entries<Endpoint>(ENDPOINTS).map(describeEndpoint),
    ...OTLP_ROUTES,
    EXPORT_ROUTE,
    ...DATA_FILE_ROUTES,
    ...DATASET_FILE_ROUTES,
    CHAT_STREAM,
  ]
  return new OpenApiGeneratorV31(routes.map((route) => ({ type: 'route', route }))).generateDocument({
    openapi: '3.1.0',
    info: { title: 'Tracehound', version, description: 'Times are milliseconds since 1970. What is unknown is null.' },
  })
}

function describeEndpoint([route, { summary, query, body, answer }]: [string, Endpoint]): RouteConfig {
  const { method, path } = splitRoute(route)
  const params = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, z.string()])
  return {
    method: method.toLowerCase() as RouteConfig['method'],
    path,
    summary,
    tags: path.split('/').slice(2, 3),
    request: {
      params: z.object(Object.fromEntries(params)),
      query,
      body: body && { required: true, content: asJson(body) },
    },
    responses: {
      200: { description: 'Done', content: asJson(answer) },
      default: { description: 'What went wrong, and how to mend it', content: asJson(apiError) },
    },
  }
}

function asJson(schema: z.ZodType): { 'application/json': { schema: z.ZodType } } {
  return { 'application/json': { schema } }
}

const OTLP: Pick<RouteConfig, 'method' | 'tags' | 'responses'> = {
  method: 'post',
  tags: ['otlp'],
  responses: {
    200: { description: 'Stored. An OTLP export response, in the encoding of the request.' },
    default: { description: 'A google.rpc.Status, in the encoding of the request.' },
  },
}

const OTLP_BODY = {
  description: 'An OTLP export request',
  required: true,
  content: { 'application/x-protobuf': {}, 'application/json': {} },
}

/** Their bodies are OpenTelemetry's to define. */
const OTLP_ROUTES: RouteConfig[] = [
  ...Object.entries(OTLP_PATHS).map(([path, signal]) => ({
    ...OTLP,
    path,
    summary: signal === 'metrics' ? 'Accepts metrics, and drops them' : `Receives ${signal}`,
    request: { body: OTLP_BODY },
  })),
  {
    ...OTLP,
    path: '/api/import',
    summary: 'Receives old spans, whose turns close at once and send no alerts',
    request: {
      query: z.object({ project: z.string().optional(), signal: z.enum(['traces', 'logs']).optional() }),
      body: OTLP_BODY,
    },
  },
]

const CHAT_STREAM: RouteConfig = {
  method: 'get',
  path: '/api/chats/{chatId}/events',
  tags: ['chats'],
  summary: "A chat's events past `after` or Last-Event-ID, as they happen, until its last answer has ended",
  request: { params: z.object({ chatId: z.string() }), query: z.object({ after: z.int().min(0).optional() }) },
  responses: {
    200: { description: 'Server-sent events', content: { 'text/event-stream': { schema: chatEvent.or(chatDraft) } } },
  },
}
