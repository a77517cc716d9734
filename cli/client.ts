import { setTimeout as sleep } from 'node:timers/promises'
import type { ApiError, Health } from '../api/types.ts'
import { loadConfig, withSecrets } from './config.ts'
import { FolderInUseError, hasData, openDataFolder, openInMemory } from './data-folder.ts'
import { UsageError } from './errors.ts'
import { keyLeftIn } from './local-key.ts'
import { createLog } from './log.ts'
import { startServer } from './server.ts'
import type { StoreChoice } from './store-choice.ts'
import { wire } from './wiring.ts'

export interface Destination extends StoreChoice {
  server?: string | undefined
  key?: string | undefined
  data: string
  config?: string | undefined
}

/** The API, of a running server or of a data folder that no server holds. */
export interface Client {
  /** Its address or folder, for messages. */
  name: string
  /** The server at that address was started for this command, and ends with it. */
  isTemporary?: boolean
  key?: string | undefined
  fetch(path: string, init?: RequestInit): Promise<Response>
  /** Resolves once all that was sent has been scanned. */
  settle(): Promise<void>
  close(): Promise<void>
}

interface Needs {
  /** Make the data folder if there is none. */
  create: boolean
  sendsAlerts?: boolean
  /** Agents trace themselves over HTTP, so they need a server that listens. */
  runsAgents?: boolean
}

export async function withClient<Result>(
  destination: Destination,
  needs: Needs,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const client = destination.server
    ? remoteClient(destination.server, destination.key)
    : await folderClient(destination, needs)
  try {
    return await work(client)
  } finally {
    await client.close()
  }
}

/** An error answer becomes a `UsageError`. */
export async function callApi<Answer>(
  client: Pick<Client, 'fetch' | 'name'>,
  path: string,
  body?: object,
  method = 'POST',
): Promise<Answer> {
  const init = body && { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
  return readAnswer(client, await client.fetch(path, init))
}

export async function pendingTurns(client: Client): Promise<number> {
  return (await callApi<Health>(client, '/api/health')).pendingTurns
}

export async function readAnswer<Answer>(client: Pick<Client, 'name'>, response: Response): Promise<Answer> {
  const answer = await response.json().catch(() => undefined)
  if (response.ok && answer) return answer as Answer
  const { error, hint } = (answer ?? {}) as Partial<ApiError>
  throw new UsageError(
    error && hint
      ? `${error}\n${hint}`
      : `${client.name} answered ${response.status}, and not as Tracehound does. Check --server.`,
  )
}

async function folderClient(
  { data, key, store, config: configFile }: Destination,
  { create, sendsAlerts, runsAgents }: Needs,
): Promise<Client> {
  if (!create && !sendsAlerts && !hasData(data)) {
    throw new UsageError(
      `There is no Tracehound data in ${data}. Name the folder with --data, or a server with --server.`,
    )
  }
  const config = loadConfig(configFile)
  try {
    if (runsAgents) {
      const loopback = { host: '127.0.0.1', port: 0, grpcPort: 0, isTemporary: true }
      const server = await startServer({ ...loopback, data, store, config, log: createLog(), env: process.env })
      return { ...remoteClient(server.url, key || server.key), isTemporary: true, close: server.close }
    }
    const stores = hasData(data) || create ? await openDataFolder(data, { store }) : await openInMemory()
    const { app, engine, keyring, close } = await wire({
      stores,
      config: sendsAlerts ? withSecrets(config) : config,
      log: createLog(),
    })
    return {
      name: data,
      fetch: async (path, init) => app.request(path, withKey(init, key || keyring.ownKey)),
      settle: engine.drain,
      close,
    }
  } catch (error) {
    if (error instanceof FolderInUseError && error.serverUrl)
      return remoteClient(error.serverUrl, key || (await keyLeftIn(data)))
    throw error
  }
}

/** A server with steady traffic may never be without pending turns, so the wait ends once they stop getting fewer. */
const SETTLE_TIMEOUT_MS = 30_000

function withKey(init: RequestInit | undefined, key: string | undefined): RequestInit | undefined {
  if (!key?.trim()) return init
  // The error of `fetch` would quote it.
  if (/[^!-~]/.test(key.trim())) throw new UsageError('The key holds a character that no key has. Copy it again.')
  return { ...init, headers: { ...init?.headers, authorization: `Bearer ${key.trim()}` } }
}

export function remoteClient(server: string, key?: string): Client {
  const name = (server.includes('://') ? server : `http://${server}`).replace(/\/+$/, '')
  const client: Client = {
    name,
    key,
    fetch: async (path, init) =>
      fetch(name + path, withKey(init, key)).catch((error: Error) => {
        const reason = error.cause instanceof Error ? error.cause.message : error.message
        throw new UsageError(`Cannot reach ${name} (${reason}). Start it with "tracehound serve", or check --server.`)
      }),
    async settle(): Promise<void> {
      let fewest = { turns: Number.POSITIVE_INFINITY, at: Date.now() }
      while (Date.now() - fewest.at < SETTLE_TIMEOUT_MS) {
        const turns = await pendingTurns(client)
        if (!turns) return
        if (turns < fewest.turns) fewest = { turns, at: Date.now() }
        await sleep(100)
      }
    },
    close: async () => undefined,
  }
  return client
}
