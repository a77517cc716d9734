import { resolve } from 'node:path'
import type { Logger } from 'pino'
import { describeAddress } from '../../store/clickhouse/address.ts'
import type { CollectorOptions } from '../collector-node.ts'
import { type Config, loadConfig, withSecrets } from '../config.ts'
import type { Listener, Ports } from '../listen.ts'
import { createLog } from '../log.ts'
import { type RunningServer, startServer } from '../server.ts'
import { addressIn, type StoreChoice } from '../store-choice.ts'
import { paint, print } from '../terminal.ts'

export interface ServeOptions extends Ports, StoreChoice {
  data: string
}

const RELOAD_MS = 2000

export async function serveWithConfigFile({
  config: file,
  ...options
}: ServeOptions & { config?: string }): Promise<void> {
  const load = (): Config => withSecrets(loadConfig(file))
  const config = load()
  const log = createLog()
  const server = await serve(options, config, log)

  // Reading a few small files again is simpler than watching them through every editor's way of saving.
  let last = JSON.stringify(config)
  setInterval(() => {
    try {
      const changed = load()
      if (JSON.stringify(changed) === last) return
      last = JSON.stringify(changed)
      server.configure(changed)
      log.info('The configuration changed, and is now in force.')
    } catch (error) {
      const { message } = error as Error
      if (message !== last) log.warn(`${message}\nThe last good configuration stays in force.`)
      last = message
    }
  }, RELOAD_MS).unref()
}

/** Resolves once the server is ready. It then runs until the process is told to stop. */
export async function serve(options: ServeOptions, config: Config, log: Logger = createLog()): Promise<RunningServer> {
  const server = await startServer({ ...options, config, log, env: process.env })
  runUntilStopped(server, log)

  print(`Tracehound is running at ${paint('bold', server.url)}`)
  print(`Data folder: ${resolve(options.data)}`)
  const address = addressIn(options)
  if (address) print(`Telemetry: ClickHouse at ${describeAddress(address)}`)
  print("\nPoint your agent's exporter at it:\n")
  print(`  export OTEL_EXPORTER_OTLP_ENDPOINT=${server.url}`)
  print('  export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf\n')
  tellOfGrpc(server, options, log)
  if (server.requiresKeys) print('Keys are required: export OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20KEY')
  else if (config.publicUrl)
    log.warn(`Anyone who reaches ${config.publicUrl} is let in. "tracehound keys create" ends that.`)
  return server
}

export async function serveCollector(options: Omit<CollectorOptions, 'log'>): Promise<void> {
  const log = createLog()
  const server = await (await import('../collector-node.ts')).startCollector({ ...options, log })
  runUntilStopped(server, log)
  print(`A Tracehound collector is running at ${paint('bold', server.url)}`)
  tellOfGrpc(server, options, log)
}

function tellOfGrpc(server: Listener, options: Ports, log: Logger): void {
  if (server.grpcUrl) print(`Exporters that speak gRPC can use ${server.grpcUrl}`)
  else log.warn(`OTLP over gRPC is off: port ${options.grpcPort} is not available. Choose another with --grpc-port.`)
}

function runUntilStopped(server: Listener, log: Logger): void {
  let stopping = false
  // npm passes a Ctrl-C on, so the signal can come twice.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (stopping) return
      stopping = true
      log.info({ signal }, 'Stopping, once the requests in hand are answered')
      server.close().then(
        () => process.exit(),
        (err) => {
          log.error({ err }, 'Stopping failed')
          process.exit(1)
        },
      )
    })
  }
  // Background work that fails, as on a full disk, must not take ingest down with it.
  process.on('unhandledRejection', (err) => log.error({ err }, 'Background work failed'))
  process.on('uncaughtException', (err) => {
    log.error({ err }, 'The server crashed')
    process.exit(1)
  })
}
