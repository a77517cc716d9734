import { describeRejections, type Encoding } from './decode.ts'
import { RpcStatus, TraceResponse } from './schema.ts'

export const MEDIA_TYPES: Record<Encoding, string> = { json: 'application/json', protobuf: 'application/x-protobuf' }

/** gRPC's status codes, which OTLP over HTTP also puts in its error bodies. */
export const RPC_CODES = { 400: 3, 405: 12, 413: 8, 415: 3, 503: 14 } as const

/** A request that is turned away whole. Of these, exporters send only 503 again. */
export class OtlpRefusal extends Error {
  readonly status: keyof typeof RPC_CODES

  constructor(status: OtlpRefusal['status'], message: string) {
    super(message)
    this.status = status
  }
}

/** The name of the count in each signal's JSON. */
const REJECTED = { traces: 'rejectedSpans', logs: 'rejectedLogRecords', metrics: 'rejectedDataPoints' }
export type AnySignal = keyof typeof REJECTED

/** With nothing rejected, a message is a warning, which no exporter takes for a failure. */
const NO_METRICS = 'Tracehound does not store metrics. To stop sending them, set OTEL_METRICS_EXPORTER=none.'

export function encodeSuccess(signal: AnySignal, rejections: string[], encoding: Encoding): Uint8Array {
  const errorMessage = signal === 'metrics' ? NO_METRICS : describeRejections(rejections)
  const count = { [REJECTED[encoding === 'json' ? signal : 'traces']]: String(rejections.length) }
  const reply = errorMessage ? { partialSuccess: { ...(rejections.length > 0 && count), errorMessage } } : {}
  return encoding === 'json' ? Buffer.from(JSON.stringify(reply)) : TraceResponse.encode(reply).finish()
}

export function encodeRefusal({ status, message }: OtlpRefusal, encoding: Encoding): Uint8Array {
  const reply = { code: RPC_CODES[status], message }
  return encoding === 'json' ? Buffer.from(JSON.stringify(reply)) : RpcStatus.encode(reply).finish()
}
