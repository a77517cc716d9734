import { promisify } from 'node:util'
import * as grpc from '@grpc/grpc-js'
import { gateCalls } from './grpc-gate.ts'
import { type Intake, MAX_REQUEST_BYTES, PROJECT_HEADER } from './intake.ts'
import { type AnySignal, encodeSuccess, OtlpRefusal, RPC_CODES } from './otlp/reply.ts'

const HELD_TO = 'tracehound-held-to-bin'
const asIs = (bytes: Buffer): Buffer => bytes

const SERVICES: Record<AnySignal, string> = {
  traces: 'trace.v1.TraceService',
  logs: 'logs.v1.LogsService',
  metrics: 'metrics.v1.MetricsService',
}

/** How long calls in hand get to finish when the server stops. */
const GRACE_MS = 5000

export interface GrpcListener {
  port: number
  close(): Promise<void>
}

/** Judges a call by its Authorization. A project that it names outranks the sender's own. */
export type Doorman = (authorization: string | undefined) => {
  project?: string | undefined
  refusal?: { code: number; message: string }
}

/** OTLP over gRPC. `address` is HOST:PORT. */
export async function listenForGrpc(
  address: string,
  intake: Intake,
  doorman: Doorman = () => ({}),
): Promise<GrpcListener> {
  // Its own log would repeat, less clearly, the errors that we report.
  grpc.setLogger({ error: () => undefined })
  const server = new grpc.Server({
    'grpc.max_receive_message_length': MAX_REQUEST_BYTES,
    interceptors: [checkFirst(doorman, intake), gateCalls(intake)],
  })
  for (const [signal, service] of Object.entries(SERVICES) as [AnySignal, string][]) {
    const path = `/opentelemetry.proto.collector.${service}/Export`
    server.register(path, receiverOf(signal, intake), asIs, asIs, 'unary')
  }
  const port = await promisify(server.bindAsync.bind(server))(address, grpc.ServerCredentials.createInsecure())
  async function close(): Promise<void> {
    const cutOff = setTimeout(() => server.forceShutdown(), GRACE_MS)
    await promisify(server.tryShutdown.bind(server))()
    clearTimeout(cutOff)
  }
  return { port, close }
}

/** Before the body is read, so that a stranger cannot have one held in memory. */
function checkFirst(doorman: Doorman, intake: Intake): grpc.ServerInterceptor {
  return (_, call) =>
    new grpc.ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, next) {
            const { project, refusal } = doorman(metadata.get('authorization')[0]?.toString())
            if (refusal && refusal.code !== grpc.status.UNAVAILABLE) intake.noteDenial()
            if (refusal) return call.sendStatus({ code: refusal.code, details: refusal.message })
            // Only a binary header can hold every name.
            metadata.set(HELD_TO, Buffer.from(project ?? ''))
            next(metadata)
          },
        }),
    })
}

function receiverOf(signal: AnySignal, intake: Intake): grpc.handleUnaryCall<Buffer, Buffer> {
  return ({ request, metadata }, reply) => {
    const project = metadata.get(HELD_TO)[0]?.toString() || metadata.get(PROJECT_HEADER)[0]?.toString()
    intake.submit({ signal, body: request, encoding: 'protobuf', project }).then(
      (rejections) => reply(null, Buffer.from(encodeSuccess(signal, rejections, 'protobuf'))),
      (error: Error) => {
        if (error instanceof OtlpRefusal) intake.noteRefusal(error)
        reply({
          code: error instanceof OtlpRefusal ? RPC_CODES[error.status] : grpc.status.INTERNAL,
          details: error.message,
        })
      },
    )
  }
}
