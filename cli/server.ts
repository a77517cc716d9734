import { existsSync } from 'node:fs'
import type { Logger } from 'pino'
import { doormanOf } from '../api/access/guard.ts'
import type { Evals } from '../evals/index.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Config } from './config.ts'
import { announceServer, leftBehind, openDataFolder } from './data-folder.ts'
import { UsageError } from './errors.ts'
import { isLoopback, type Listener, listen, type Ports } from './listen.ts'
import { leaveKey, removeKey } from './local-key.ts'
import type { Environment } from './models.ts'
import { WEB_ROOT } from './package.ts'
import type { StoreChoice } from './store-choice.ts'
import { openStoreMemory } from './store-memory.ts'
import { wire } from './wiring.ts'

export interface ServerOptions extends Ports, StoreChoice {
  data: string
  config: Config
  log: Logger
  /** Names the models and holds their keys. */
  env?: Environment | undefined
  /** It lasts for one command, so it begins no background work that would spend money. */
  isTemporary?: boolean
}

export interface RunningServer extends Listener {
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

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host, data, config, log, env, isTemporary } = options
  const stores = await openDataFolder(data, { ...options, purpose: isTemporary ? undefined : 'serve' })
  if (leftBehind(stores).length > 0 && !(await openStoreMemory(stores.workspace)).hasMigrated())
    log.warn(
      'The data folder has telemetry that is not in ClickHouse. To take it along, stop now, and run "tracehound migrate" before any traffic arrives.',
    )
  const tracehound = await wire({
    stores,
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
  const listener = await listen(options, tracehound.app, tracehound.intake, doormanOf(keyring)).catch(async (error) => {
    await tracehound.close()
    throw error
  })
  const { url } = listener
  await leaveKey(data, keyring.ownKey)
  await announceServer(data, url)
  tracehound.start(url)
  if (!isTemporary) for (const background of [tracehound.investigator, tracehound.evals]) background.start()

  async function close(): Promise<void> {
    await tracehound.stopAgents()
    await listener.close()
    await removeKey(data)
    await tracehound.close()
  }

  return {
    ...listener,
    key: keyring.ownKey,
    requiresKeys: keyring.isRequired(),
    configure: tracehound.configure,
    evals: tracehound.evals,
    rulebook: tracehound.rulebook,
    close,
  }
}
