import { type Json, parseJson } from '../../store/json.ts'
import { logLayout } from './logs.ts'
import { type Decoded, readItems } from './origin.ts'
import { LogsRequest, TraceRequest } from './schema.ts'
import { spanLayout } from './spans.ts'
import { asMessage, MalformedError } from './values.ts'

export type Encoding = 'json' | 'protobuf'
/** The signals that are stored. */
export type Signal = 'traces' | 'logs'

const REQUESTS = {
  traces: { type: TraceRequest, name: 'ExportTraceServiceRequest' },
  logs: { type: LogsRequest, name: 'ExportLogsServiceRequest' },
}

/**
 * Throws a `MalformedError` when the request as a whole cannot be read. `project` overrides what its spans say.
 * JSON names its own signal.
 */
export function decodeRequest(
  body: Uint8Array,
  encoding: Encoding,
  project?: string,
  signal: Signal = 'traces',
): Decoded {
  if (body.length === 0) return { spans: [], rejections: [] }
  return readRequest(encoding === 'json' ? parseJsonRequest(body) : parseProtobufRequest(body, signal), project)
}

export function parseJsonRequest(body: Uint8Array): Json {
  try {
    return parseJson(new TextDecoder().decode(body))
  } catch (error) {
    throw new MalformedError(`not valid JSON (${(error as Error).message})`)
  }
}

export function parseProtobufRequest(body: Uint8Array, signal: Signal = 'traces'): unknown {
  const { type, name } = REQUESTS[signal]
  try {
    return type.decode(body)
  } catch (error) {
    throw new MalformedError(`not a protobuf ${name} (${(error as Error).message})`)
  }
}

export function readRequest(request: unknown, project?: string): Decoded {
  const decoded: Decoded = { spans: [], rejections: [] }
  for (const layout of [spanLayout(project), logLayout(project)])
    readItems(asMessage(request, 'the request'), layout, decoded)
  return decoded
}

export function describeRejections(rejections: string[]): string {
  const more = rejections.length > 3 ? `; and ${rejections.length - 3} more` : ''
  return `${rejections.slice(0, 3).join('; ')}${more}`.toWellFormed()
}
