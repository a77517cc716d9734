import { randomUUID } from 'node:crypto'
import { type Address, describeAddress, parseAddress } from '../store/clickhouse/address.ts'
import type { MainNode } from '../store/clickhouse/schema.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Workspace } from '../store/workspace.ts'
import { UsageError } from './errors.ts'

export interface StoreChoice {
  /** `duckdb`, or the address of a ClickHouse database. */
  store?: string | undefined
  adopt?: boolean | undefined
}

/** Null for DuckDB. */
export function addressIn({ store }: StoreChoice): Address | null {
  if (!store?.trim() || store.trim().toLowerCase() === 'duckdb') return null
  try {
    return parseAddress(store)
  } catch (error) {
    throw new UsageError(`Cannot use that store: ${(error as Error).message}.`)
  }
}

/** Replays are kept apart there too. */
export function replaysAt(address: Address): Address {
  return { ...address, database: `${address.database}_replays` }
}

/** A workspace remembers where its telemetry is, so that a command without --store does not begin a second history. */
export async function noteStore(workspace: Workspace, choice: StoreChoice): Promise<void> {
  const facts = await workspace.collection<string>('node')
  const [address, known] = [addressIn(choice), facts.items.get('store')]
  if (address) return known === describeAddress(address) ? undefined : facts.put('store', describeAddress(address))
  if (!known) return
  if (choice.store?.trim()) return facts.remove('store')
  throw new UsageError(
    `This data folder's telemetry is in ClickHouse, at ${known}. Give its address with --store or TRACEHOUND_STORE. To go back to what the folder itself holds, give --store duckdb.`,
  )
}

export async function nodeOf(workspace: Workspace, { adopt }: StoreChoice): Promise<MainNode> {
  const facts = await workspace.collection<string>('node')
  if (!facts.items.has('id')) await facts.put('id', randomUUID())
  return { owner: facts.items.get('id') as string, adopt }
}

/** Its client is loaded only for those who use it. */
export async function openOnClickHouse(
  address: Address,
  node: MainNode,
): Promise<{ telemetry: Telemetry; openReplays(): Promise<Telemetry> }> {
  const { openClickHouse, prepareClickHouse } = await import('../store/clickhouse/open.ts')
  try {
    // A collector may get a replay's spans before the main node has opened their store.
    await prepareClickHouse(replaysAt(address), node)
    return {
      telemetry: await openClickHouse(address, node),
      openReplays: () => openClickHouse(replaysAt(address), node),
    }
  } catch (error) {
    throw new UsageError(`Cannot open the store. ${(error as Error).message}`)
  }
}
