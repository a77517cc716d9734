import { once } from 'node:events'
import type { Server as HttpServer } from 'node:http'
import { type AddressInfo, isIPv4, isIPv6 } from 'node:net'
import { createAdaptorServer } from '@hono/node-server'
import type { Hono } from 'hono'
import { type Doorman, listenForGrpc } from '../collector/grpc.ts'
import type { Intake } from '../collector/intake.ts'
import { UsageError } from './errors.ts'

export interface Ports {
  host: string
  /** For both ports, 0 takes any free one. */
  port: number
  grpcPort: number
}

export interface Listener {
  url: string
  /** Null when the gRPC port could not be had. */
  grpcUrl: string | null
  /** Answers the requests in hand. */
  close(): Promise<void>
}

/** How long requests in hand get to finish when the server stops. */
const GRACE_MS = 5000

export function isLoopback(host: string): boolean {
  return isIPv4(host) ? host.startsWith('127.') : ['localhost', '::1'].includes(host.toLowerCase())
}

export async function listen(
  { host, port, grpcPort }: Ports,
  app: Hono,
  intake: Intake,
  doorman: Doorman,
): Promise<Listener> {
  const http = createAdaptorServer({ fetch: app.fetch }) as HttpServer
  // Exporters send every 5 s, which is also Node's default here: the socket would close just as they reuse it.
  http.keepAliveTimeout = 75_000
  try {
    await once(http.listen(port, host), 'listening')
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    const problem = code === 'EADDRINUSE' ? 'the port is in use' : message
    throw new UsageError(`Cannot listen on ${host}:${port}: ${problem}. Choose another with --port or --host.`)
  }
  const bracketed = isIPv6(host) ? `[${host}]` : host
  const grpc = await listenForGrpc(`${bracketed}:${grpcPort}`, intake, doorman).catch(() => null)
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : bracketed
  return {
    url: `http://${reachable}:${(http.address() as AddressInfo).port}`,
    grpcUrl: grpc && `http://${reachable}:${grpc.port}`,
    async close() {
      // A kept-alive connection falls idle only once its request is answered.
      const sweep = setInterval(() => http.closeIdleConnections(), 20)
      const cutOff = setTimeout(() => http.closeAllConnections(), GRACE_MS)
      await Promise.all([once(http.close(), 'close'), grpc?.close()])
      clearInterval(sweep)
      clearTimeout(cutOff)
    },
  }
}
