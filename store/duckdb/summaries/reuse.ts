import type { DuckDBConnection } from '@duckdb/node-api'
import { LRUCache } from 'lru-cache'
import type { Connect } from '../database.ts'
import { select } from '../rows.ts'

const MOST_KEPT = 100
/** An issue's impact can depend on the clock. */
const KEPT_MS = 60_000

const SIGNS = {
  revision: 'revision FROM internal.progress',
  scanned: 'scanned_revision FROM internal.progress',
  derived: 'derived_through FROM internal.progress',
  stored: 'coalesce(max(seq), 0) FROM internal.spans',
  turns: 'count(*) FROM internal.turns',
  findings: 'count(*) FROM internal.findings',
  byModels: 'sum(hash(row)) FROM internal.findings row WHERE model IS NOT NULL',
  marks: 'sum(hash(row)) FROM internal.marks row',
  states: 'sum(hash(row)) FROM internal.issue_states row',
  reports: 'sum(hash(row)) FROM internal.reports row',
}

/** As subqueries of one row, they would take four times as long, all of it planning. */
const ALL_SIGNS = Object.entries(SIGNS)
  .map(([name, query]) => `SELECT '${name}' AS name, sign::VARCHAR AS sign FROM (SELECT ${query}) signs(sign)`)
  .join(' UNION ALL ')

/** Changes with all that lists show. It is null while turns are pending: a batch's findings come apart from its revision. */
async function stateOf(connection: DuckDBConnection): Promise<string | null> {
  const rows = await select<{ name: string; sign: string | null }>(connection, ALL_SIGNS)
  const signs = Object.fromEntries(rows.map(({ name, sign }) => [name, sign]))
  const isPending = signs.revision !== signs.scanned || Number(signs.stored) > Number(signs.derived)
  return isPending ? null : JSON.stringify(signs, Object.keys(SIGNS))
}

/** Pages poll, and between two batches nothing changes. */
export function createReuse(
  connect: Connect,
): <Result>(key: unknown[], compute: (isPending: boolean) => Promise<Result>) => Promise<Result> {
  const kept = new LRUCache<string, { state: string; answer: unknown }>({ max: MOST_KEPT, ttl: KEPT_MS })
  let asked: Promise<string | null> | undefined
  /** Those who ask in the same tick share the answer. */
  function readState(): Promise<string | null> {
    asked ??= Promise.resolve().then(() => {
      asked = undefined
      return connect(stateOf)
    })
    return asked
  }
  return async <Result>(key: unknown[], compute: (isPending: boolean) => Promise<Result>): Promise<Result> => {
    const state = await readState()
    const name = JSON.stringify(key)
    const had = kept.get(name)
    if (had?.state === state) return structuredClone(had.answer) as Result
    const answer = await compute(state === null)
    // A mark can be set and taken back, so an answer counts only for a state that held before and after.
    if (state === null || state !== (await readState())) return answer
    kept.set(name, { state, answer: structuredClone(answer) })
    return answer
  }
}
