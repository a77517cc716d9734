import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, readFile, rm, stat, statfs, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { FORMATS, formatOf } from '../store/duckdb/formats.ts'
import { IN_MEMORY, openDuckDB, StoreLockedError } from '../store/duckdb/open.ts'
import { openWorkspace } from '../store/duckdb/workspace.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Workspace } from '../store/workspace.ts'
import { UsageError } from './errors.ts'
import { addressIn, openOnClickHouse, type StoreChoice } from './store-choice.ts'
import { openStoreMemory } from './store-memory.ts'

export interface Stores {
  telemetry: Telemetry
  workspace: Workspace
  /** For the traces of replays. */
  openReplays(): Promise<Telemetry>
  /** False while opening them would only make an empty store. */
  hasReplays(): boolean
  /** On ClickHouse: the id by which the database knows this folder. */
  owner?: string
  /** Where files go that belong with them. */
  folder: string
}

export const DATABASES = { telemetry: 'telemetry.duckdb', workspace: 'workspace.duckdb', replays: 'replays.duckdb' }
export const MEMORY_FOLDER = 'memory'
/** Begins the name of a folder for copies on their way in or out. */
const SCRATCH = '.copying-'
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
  return [DATABASES.telemetry, DATABASES.workspace].some((name) => existsSync(join(folder, name)))
}

export async function openInMemory(): Promise<Stores> {
  return {
    telemetry: await openDuckDB(IN_MEMORY),
    workspace: await openWorkspace(IN_MEMORY),
    openReplays: () => openDuckDB(IN_MEMORY),
    hasReplays: () => false,
    folder: IN_MEMORY,
  }
}

export async function openDataFolder(folder: string, choice: StoreChoice = {}): Promise<Stores> {
  const address = addressIn(choice)
  await checkFolder(folder)
  const opened: { close(): Promise<void> }[] = []
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    const workspace = await openWorkspace(join(folder, DATABASES.workspace))
    opened.push(workspace)
    const memory = await openStoreMemory(workspace)
    const node = await memory.check(choice)
    const stores =
      address && node
        ? { ...(await openOnClickHouse(address, node)), hasReplays: () => true, owner: node.owner }
        : await openOnDuckDB(folder)
    opened.push(stores.telemetry)
    await memory.note(choice)
    // A server that was killed has left its address behind, and perhaps half a copy.
    for (const name of await readdir(folder))
      if (name === ADDRESS_FILE || name.startsWith(SCRATCH))
        await rm(join(folder, name), { recursive: true, force: true })
    return { ...stores, workspace, folder }
  } catch (error) {
    for (const store of opened) await store.close()
    throw error instanceof UsageError ? error : await explained(folder, error)
  }
}

async function openOnDuckDB(folder: string): Promise<Omit<Stores, 'workspace' | 'folder'>> {
  const replays = join(folder, DATABASES.replays)
  return {
    telemetry: await openDuckDB(join(folder, DATABASES.telemetry)),
    openReplays: () => openDuckDB(replays),
    hasReplays: () => existsSync(replays),
  }
}

/** Refuses a folder that is in use, or in which any database is of a later format. It changes nothing. */
async function checkFolder(folder: string): Promise<void> {
  for (const [kind, name] of Object.entries(DATABASES)) {
    if (!existsSync(join(folder, name))) continue
    const format = await formatOf(join(folder, name)).catch(async (error) => {
      if (error instanceof StoreLockedError) throw await explained(folder, error)
      // What a crash left may open only for writing. If it does not, that gives the error.
      return 0
    })
    const latest = kind === 'workspace' ? FORMATS.workspace : FORMATS.telemetry
    if (format <= latest) continue
    const has = Number.isFinite(format)
      ? `has format ${format}, and this one reads up to ${latest}`
      : 'needs a later DuckDB'
    throw new UsageError(
      `The data folder ${folder} is from a newer Tracehound: ${name} ${has}. Nothing in it was changed. Upgrade Tracehound, or choose another folder with --data.`,
    )
  }
}

/** A folder that cannot be read for another reason passes, since that is what a backup is restored over. */
export async function checkNotInUse(folder: string): Promise<void> {
  for (const name of Object.values(DATABASES)) {
    await formatOf(join(folder, name)).catch(async (error) => {
      if (error instanceof StoreLockedError) throw await explained(folder, error)
    })
  }
}

async function explained(folder: string, error: unknown): Promise<UsageError> {
  return error instanceof StoreLockedError
    ? new FolderInUseError(folder, await readFile(join(folder, ADDRESS_FILE), 'utf8').catch(() => undefined))
    : new UsageError(`Cannot open the data folder ${folder}: ${(error as Error).message}`)
}

/** On ClickHouse: the files of telemetry that the folder has from before. */
export function leftBehind({ folder, owner }: Stores): string[] {
  return owner ? [DATABASES.telemetry, DATABASES.replays].filter((name) => existsSync(join(folder, name))) : []
}

export async function makeScratch(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 })
  return mkdtemp(join(folder, SCRATCH))
}

/** In bytes, of the databases with their logs and of the memory files. Copies that are about to go do not count. */
export async function sizesOf(folder: string): Promise<{ folder: number; telemetry: number }> {
  const notes = await readdir(join(folder, MEMORY_FOLDER)).catch(() => [])
  const names = [
    ...Object.values(DATABASES).flatMap((name) => [name, `${name}.wal`]),
    ...notes.map((name) => join(MEMORY_FOLDER, name)),
  ]
  const sizes = { folder: 0, telemetry: 0 }
  for (const name of names) {
    const { size } = await stat(join(folder, name)).catch(() => ({ size: 0 }))
    sizes.folder += size
    if (name.startsWith(DATABASES.telemetry)) sizes.telemetry += size
  }
  return sizes
}

export async function freeDiskBytes(folder: string): Promise<number> {
  const { bavail, bsize } = await statfs(folder)
  return bavail * bsize
}

export async function announceServer(folder: string, url: string): Promise<void> {
  await writeFile(join(folder, ADDRESS_FILE), url)
}
