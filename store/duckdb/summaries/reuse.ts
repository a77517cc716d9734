import type { Connect } from '../database.ts'
import { selectOne } from '../rows.ts'

const MOST_KEPT = 100
/** An issue's impact can depend on the clock. */
const KEPT_MS = 60_000

const sumOf = (table: string, condition = 'true'): string =>
  `(SELECT sum(hash(row)) FROM internal.${table} row WHERE ${condition})`

/** Changes with all that lists show. It is null while turns are pending: a batch's findings come apart from its revision. */
const STATE = `
  SELECT if(revision = scanned_revision AND derived_through >= (SELECT coalesce(max(seq), 0) FROM internal.spans), [
    revision, (SELECT count(*) FROM internal.turns), (SELECT count(*) FROM internal.findings),
    ${[sumOf('findings', 'model IS NOT NULL'), sumOf('marks'), sumOf('issue_states'), sumOf('reports')]}]::VARCHAR, NULL) AS state
  FROM internal.progress`

/** Pages poll, and between two batches nothing changes. */
export function createReuse(
  connect: Connect,
): <Result>(key: unknown[], compute: (isPending: boolean) => Promise<Result>) => Promise<Result> {
  const kept = new Map<string, { state: string; until: number; answer: unknown }>()
  return async <Result>(key: unknown[], compute: (isPending: boolean) => Promise<Result>): Promise<Result> => {
    const readState = async (): Promise<string | null> =>
      (await connect((connection) => selectOne<{ state: string | null }>(connection, STATE))).state
    const state = await readState()
    const name = JSON.stringify(key)
    const had = kept.get(name)
    if (had?.state === state && performance.now() < had.until) return structuredClone(had.answer) as Result
    const answer = await compute(state === null)
    // A mark can be set and taken back, so an answer counts only for a state that held before and after.
    if (state === null || state !== (await readState())) return answer
    kept.delete(name)
    kept.set(name, { state, until: performance.now() + KEPT_MS, answer: structuredClone(answer) })
    for (const oldest of kept.keys()) if (kept.size > MOST_KEPT) kept.delete(oldest)
    return answer
  }
}
