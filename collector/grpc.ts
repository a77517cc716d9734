import { promisify } from 'node:util'
import * as grpc from '@grpc/grpc-js'
import { type Intake, MAX_REQUEST_BYTES, PROJECT_HEADER } from './intake.ts'
import { encodeSuccess, Refusal, RPC_CODES } from './otlp/reply.ts'

const asIs = (bytes: Buffer): Buffer => bytes

const TRACE_SERVICE: grpc.ServiceDefinition = {
  export: {
    path: '/opentelemetry.proto.collector.trace.v1.TraceService/Export',
    requestStream: false,
    responseStream: false,
    requestSerialize: asIs,
    requestDeserialize: asIs,
    responseSerialize: asIs,
    responseDeserialize: asIs,
  },
}

export interface GrpcListener {
  port: number
  close(): Promise<void>
}

/** OTLP over gRPC. `address` is HOST:PORT. */
export async function listenForGrpc(address: string, intake: Intake): Promise<GrpcListener> {
  // Its own log would repeat, less clearly, the errors that we report.
  grpc.setLogger({ error: () => undefined })
  const server = new grpc.Server({ 'grpc.max_receive_message_length': MAX_REQUEST_BYTES })
  const receive: grpc.handleUnaryCall<Buffer, Buffer> = ({ request, metadata }, reply) => {
    intake.submit({ body: request, encoding: 'protobuf', project: metadata.get(PROJECT_HEADER)[0]?.toString() }).then(
      (rejections) => reply(null, Buffer.from(encodeSuccess(rejections, 'protobuf'))),
      (error: Error) =>
        reply({
          code: error instanceof Refusal ? RPC_CODES[error.status] : grpc.status.INTERNAL,
          details: error.message,
        }),
    )
  }
  server.addService(TRACE_SERVICE, { export: receive })
  const port = await promisify(server.bindAsync.bind(server))(address, grpc.ServerCredentials.createInsecure())
  return { port, close: promisify(server.tryShutdown.bind(server)) }
}
