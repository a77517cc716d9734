import { once } from 'node:events'
import { existsSync } from 'node:fs'
import type { Server as HttpServer } from 'node:http'
import { type AddressInfo, isIPv4, isIPv6 } from 'node:net'
import { createAdaptorServer } from '@hono/node-server'
import type { Logger } from 'pino'
import { doormanOf } from '../api/access/guard.ts'
import { listenForGrpc } from '../collector/grpc.ts'
import type { Evals } from '../evals/index.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Config } from './config.ts'
import { announceServer, openDataFolder } from './data-folder.ts'
import { UsageError } from './errors.ts'
import { leaveKey, removeKey } from './local-key.ts'
import type { Environment } from './models.ts'
import { WEB_ROOT } from './package.ts'
import { wire } from './wiring.ts'

export interface ServerOptions {
  host: string
  /** For both ports, 0 takes any free one. */
  port: number
  grpcPort: number
  data: string
  config: Config
  log: Logger
  /** Names the models and holds their keys. */
  env?: Environment | undefined
  /** It lasts for one command, so it begins no background work that would spend money. */
  isTemporary?: boolean
}

export interface RunningServer {
  url: string
  /** Null when the gRPC port could not be had. */
  grpcUrl: string | null
  /** An admin's, for as long as it runs. */
  key: string
  requiresKeys: boolean
  configure(config: Config): void
  /** For a command that does what the API may not, such as running another command. */
  evals: Evals
  rulebook: Rulebook
  /** Answers the requests in hand, then closes the data folder. */
  close(): Promise<void>
}

/** How long requests in hand get to finish when the server stops. */
const GRACE_MS = 5000

function isLoopback(host: string): boolean {
  return isIPv4(host) ? host.startsWith('127.') : ['localhost', '::1'].includes(host.toLowerCase())
}

export async function startServer({
  host,
  port,
  grpcPort,
  data,
  config,
  log,
  env,
  isTemporary,
}: ServerOptions): Promise<RunningServer> {
  const tracehound = await wire({
    stores: await openDataFolder(data),
    config,
    log,
    env,
    webRoot: existsSync(WEB_ROOT) ? WEB_ROOT : undefined,
  })
  const { keyring } = tracehound
  if (!isLoopback(host)) keyring.exposure = isTemporary ? 'network-briefly' : 'network'
  if (keyring.exposure === 'network' && keyring.list().length === 0) {
    await tracehound.close()
    throw new UsageError(
      `Others can reach ${host}, so keys are required, and there are none. Make the first with:\n  tracehound keys create admin --role admin --data ${data}`,
    )
  }
  const http = createAdaptorServer({ fetch: tracehound.app.fetch }) as HttpServer
  // Exporters send every 5 s, which is also Node's default here: the socket would close just as they reuse it.
  http.keepAliveTimeout = 75_000
  try {
    await once(http.listen(port, host), 'listening')
  } catch (error) {
    await tracehound.close()
    const { code, message } = error as NodeJS.ErrnoException
    const problem = code === 'EADDRINUSE' ? 'the port is in use' : message
    throw new UsageError(`Cannot listen on ${host}:${port}: ${problem}. Choose another with --port or --host.`)
  }
  const bracketed = isIPv6(host) ? `[${host}]` : host
  const grpc = await listenForGrpc(`${bracketed}:${grpcPort}`, tracehound.intake, doormanOf(keyring)).catch(() => null)

  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : bracketed
  const url = `http://${reachable}:${(http.address() as AddressInfo).port}`
  await leaveKey(data, keyring.ownKey)
  await announceServer(data, url)
  tracehound.start(url)
  if (!isTemporary) for (const background of [tracehound.investigator, tracehound.evals]) background.start()

  async function close(): Promise<void> {
    await tracehound.stopAgents()
    // A kept-alive connection falls idle only once its request is answered.
    const sweep = setInterval(() => http.closeIdleConnections(), 20)
    const cutOff = setTimeout(() => http.closeAllConnections(), GRACE_MS)
    await Promise.all([once(http.close(), 'close'), grpc?.close()])
    clearInterval(sweep)
    clearTimeout(cutOff)
    await removeKey(data)
    await tracehound.close()
  }

  return {
    url,
    grpcUrl: grpc && `http://${reachable}:${grpc.port}`,
    key: keyring.ownKey,
    requiresKeys: keyring.isRequired(),
    configure: tracehound.configure,
    evals: tracehound.evals,
    rulebook: tracehound.rulebook,
    close,
  }
}
