import { StoreUnavailableError } from '../failures.ts'
import type { Telemetry } from '../telemetry.ts'
import { type Address, describeAddress } from './address.ts'
import { append } from './append.ts'
import { openDatabase } from './database.ts'
import { countWaiting } from './feed/inbox.ts'
import { hasTables, readFact } from './schema.ts'

/** All that an ingest node needs of the store. It holds nothing, so there can be any number. */
export interface Inlet extends Pick<Telemetry, 'append' | 'close'> {
  /** The traces that wait for the main node, up to `MOST_COUNTED`. */
  pending(): Promise<number>
}

/** Exporters have given up long before. */
const TIMEOUT_MS = 20_000
/** A load balancer asks often, and must get its answer however long the main node has been away. */
const MOST_COUNTED = 10_000

/** It opens also while ClickHouse is down, and before the main node has made the tables. `mainNode` gives that node's id. */
export function openInlet(address: Address, mainNode: () => string | null): Inlet {
  const database = openDatabase(address, TIMEOUT_MS)
  let checkedFor: string | undefined

  /** Spans in another node's database, or in nobody's, would be acknowledged and never seen. */
  async function ready(): Promise<void> {
    const wanted = mainNode()
    if (wanted === checkedFor) return
    const owner = (await hasTables(database)) ? await readFact(database, 'owner') : undefined
    if (owner !== wanted)
      throw new StoreUnavailableError(
        `${describeAddress(address)} is not where the main node stores. Give both the same --store.`,
      )
    checkedFor = owner
  }

  return {
    append: (spans) => ready().then(() => append(database, spans)),
    pending: () => ready().then(() => countWaiting(database, MOST_COUNTED)),
    close: database.close,
  }
}
