import { StoreUnavailableError } from '../failures.ts'
import type { Telemetry } from '../telemetry.ts'
import { type Address, describeAddress } from './address.ts'
import { append } from './append.ts'
import { openDatabase } from './database.ts'
import { countWaiting } from './feed/inbox.ts'
import { hasTables } from './schema.ts'

/** All that an ingest node needs of the store. It holds nothing, so there can be any number. */
export interface Inlet extends Pick<Telemetry, 'append' | 'close'> {
  /** The traces that wait for the main node. */
  pending(): Promise<number>
}

/** Exporters have given up long before. */
const TIMEOUT_MS = 20_000

/** It opens also while ClickHouse is down, and before the main node has made the tables. */
export function openInlet(address: Address): Inlet {
  const database = openDatabase(address, TIMEOUT_MS)
  let isReady = false

  async function ready(): Promise<void> {
    isReady ||= await hasTables(database)
    if (!isReady)
      throw new StoreUnavailableError(`${describeAddress(address)} has no tables yet. Start the main node on it.`)
  }

  return {
    append: (spans) => ready().then(() => append(database, spans)),
    pending: () => ready().then(() => countWaiting(database)),
    close: database.close,
  }
}
