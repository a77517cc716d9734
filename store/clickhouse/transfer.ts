import type { Finding } from '../finding.ts'
import { countsOf, countsQuery, type TransferTarget } from '../transfer.ts'
import type { Address } from './address.ts'
import { append } from './append.ts'
import { openDatabase } from './database.ts'
import { withTurnFacts } from './feed/findings.ts'
import { readFact, saveFact } from './schema.ts'

const TIMEOUT_MS = 600_000

/** The main node must have made the tables. */
export function openTransferTarget(address: Address): TransferTarget {
  const database = openDatabase(address, TIMEOUT_MS)
  return {
    progress: () => readFact(database, 'migration').then((text) => (text ? JSON.parse(text) : undefined)),
    saveProgress: (progress) => saveFact(database, 'migration', JSON.stringify(progress)),
    addSpans: (spans) => append(database, spans),
    addRecords: async (kind, records) =>
      database.put(kind, kind === 'findings' ? await withTurnFacts(database, records as Finding[]) : records),
    counts: () => database.selectOne<object>(countsQuery((view) => `${address.database}.${view}`)).then(countsOf),
    close: database.close,
  }
}
