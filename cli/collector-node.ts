import type { Logger } from 'pino'
import { createCollectorApp } from '../api/collector/app.ts'
import { followMainNode, ShutOutError } from '../api/collector/settings.ts'
import type { Answer } from '../api/types.ts'
import { createIntake } from '../collector/intake.ts'
import { createRedactor } from '../collector/redaction/redactor.ts'
import { openInlet } from '../store/clickhouse/inlet.ts'
import { appendApart } from '../store/replays.ts'
import { type Client, readAnswer, remoteClient } from './client.ts'
import { UsageError } from './errors.ts'
import { isLoopback, type Listener, listen, type Ports } from './listen.ts'
import { addressIn, replaysAt, type StoreChoice } from './store-choice.ts'

export interface CollectorOptions extends Ports, StoreChoice {
  /** The main node's address, and an admin's key for it. */
  main?: string | undefined
  key?: string | undefined
  log: Logger
}

const ASK_TIMEOUT_MS = 5000

/** An ingest node. It has no folder and no config file: it stores in ClickHouse, and takes its settings from the main node. */
export async function startCollector({ main, key, log, ...options }: CollectorOptions): Promise<Listener> {
  const address = addressIn(options)
  if (!address)
    throw new UsageError('A collector stores in ClickHouse. Give --store clickhouse://…, as the main node has it.')
  if (!main)
    throw new UsageError(
      "A collector takes its keys and its redaction from the main node. Give that node's address with --main.",
    )
  const settings = await followMainNode({
    ask: () => askForSettings(remoteClient(main, key)),
    isExposed: !isLoopback(options.host),
    onError: (err) => log.warn({ err }, "The main node's settings could not be read. Check --main and --key"),
  })
  const owner = (): string | null => settings.current().owner
  const [inlet, replays] = [openInlet(address, owner), openInlet(replaysAt(address), owner)]
  const redactor = createRedactor({
    salt: async () => settings.current().redact.salt,
    settings: () => settings.current().redact,
    onSlow: (pattern) => log.warn({ pattern }, 'A pattern for redaction is too slow, so a text was withheld whole'),
  })
  const intake = createIntake({
    redact: redactor.redact,
    append: appendApart(inlet, async () => replays),
    onCommitted: () => undefined,
    onRefused: (reason) => log.debug({ reason }, 'A request was refused'),
    onError: (err) => log.error({ err }, 'Storing spans failed'),
  })
  const { app, doorman } = createCollectorApp({
    intake,
    settings,
    pending: inlet.pending,
    onError: (err) => log.error({ err }, 'A request failed'),
  })

  async function release(): Promise<void> {
    settings.stop()
    await Promise.all([redactor.close(), inlet.close(), replays.close()])
  }
  const listener = await listen(options, app, intake, doorman).catch((error) =>
    release().then(() => Promise.reject(error)),
  )
  return { ...listener, close: () => listener.close().then(release) }
}

async function askForSettings(main: Client): Promise<Answer<'GET /api/collector-settings'>> {
  const response = await main
    .fetch('/api/collector-settings', { signal: AbortSignal.timeout(ASK_TIMEOUT_MS) })
    .catch(() => {
      throw new Error(`${main.name} does not answer`)
    })
  return readAnswer<Answer<'GET /api/collector-settings'>>(main, response).catch((error: Error) => {
    throw response.status === 401 || response.status === 403 ? new ShutOutError(error.message) : error
  })
}
