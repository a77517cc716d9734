import { existsSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { IN_MEMORY, openDuckDB, StoreLockedError } from '../store/duckdb/open.ts'
import { openWorkspace } from '../store/duckdb/workspace.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Workspace } from '../store/workspace.ts'
import { UsageError } from './errors.ts'

export interface Stores {
  telemetry: Telemetry
  workspace: Workspace
  /** For the traces of replays. */
  openReplays(): Promise<Telemetry>
  /** Where files go that belong with them. */
  folder: string
}

const TELEMETRY_FILE = 'telemetry.duckdb'
const REPLAYS_FILE = 'replays.duckdb'
const WORKSPACE_FILE = 'workspace.duckdb'
/** Only one process can open the database, so a server leaves its address here for the other commands. */
const ADDRESS_FILE = 'server-url'

export class FolderInUseError extends UsageError {
  readonly serverUrl: string | undefined

  constructor(folder: string, serverUrl: string | undefined) {
    const holder = serverUrl ? `the server at ${serverUrl}` : 'another process'
    super(`The data folder ${folder} is in use by ${holder}. Stop it, or choose another folder with --data.`)
    this.serverUrl = serverUrl
  }
}

export function hasData(folder: string): boolean {
  return existsSync(join(folder, TELEMETRY_FILE))
}

export async function openInMemory(): Promise<Stores> {
  return {
    telemetry: await openDuckDB(IN_MEMORY),
    workspace: await openWorkspace(IN_MEMORY),
    openReplays: () => openDuckDB(IN_MEMORY),
    folder: IN_MEMORY,
  }
}

export async function openDataFolder(folder: string): Promise<Stores> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    const telemetry = await openDuckDB(join(folder, TELEMETRY_FILE))
    // A server that was killed has left its address behind.
    await rm(join(folder, ADDRESS_FILE), { force: true })
    return {
      telemetry,
      workspace: await openWorkspace(join(folder, WORKSPACE_FILE)),
      openReplays: () => openDuckDB(join(folder, REPLAYS_FILE)),
      folder,
    }
  } catch (error) {
    if (!(error instanceof StoreLockedError)) {
      throw new UsageError(`Cannot open the data folder ${folder}: ${(error as Error).message}`)
    }
    throw new FolderInUseError(folder, await readFile(join(folder, ADDRESS_FILE), 'utf8').catch(() => undefined))
  }
}

export async function announceServer(folder: string, url: string): Promise<void> {
  await writeFile(join(folder, ADDRESS_FILE), url)
}
