import { type Address, parseAddress } from '../store/clickhouse/address.ts'
import type { MainNode } from '../store/clickhouse/schema.ts'
import type { Telemetry } from '../store/telemetry.ts'
import { UsageError } from './errors.ts'

export interface StoreChoice {
  /** `duckdb`, or the address of a ClickHouse database. */
  store?: string | undefined
  adopt?: boolean | undefined
  /** Other commands only visit a store. */
  purpose?: 'serve' | 'migrate' | undefined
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

/** Its client is loaded only for those who use it. */
export async function openOnClickHouse(
  address: Address,
  node: MainNode,
): Promise<{ telemetry: Telemetry; openReplays(): Promise<Telemetry> }> {
  const { openClickHouse, prepareClickHouse } = await import('../store/clickhouse/open.ts')
  try {
    const telemetry = await openClickHouse(address, node)
    // A collector may get a replay's spans before the main node has opened their store.
    await prepareClickHouse(replaysAt(address), node).catch((error) =>
      telemetry.close().then(() => Promise.reject(error)),
    )
    return { telemetry, openReplays: () => openClickHouse(replaysAt(address), node) }
  } catch (error) {
    throw new UsageError(`Cannot open the store. ${(error as Error).message}`)
  }
}
