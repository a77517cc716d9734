import { SQL_LIMITS, type SqlLimits } from '../sql.ts'
import type { ReceivedSpan, Telemetry } from '../telemetry.ts'
import { createChangeFeed } from './changes.ts'
import { type Connect, openDatabase } from './database.ts'
import { createSqlDoor } from './door/door.ts'
import { exportSpans } from './export.ts'
import { createHistory } from './history.ts'
import { createInvestigations } from './investigations.ts'
import { createIssues } from './issues.ts'
import { createLabels } from './labels.ts'
import { TELEMETRY_MIGRATIONS } from './migrations.ts'
import { createOverview } from './overview.ts'
import { createReads } from './reads.ts'
import { insert, inTransaction, selectOne } from './rows.ts'
import { createScores } from './scores.ts'
import { createSessions } from './sessions.ts'
import { toSpanRows } from './span-rows.ts'
import { CREATE_VIEWS } from './views.ts'

export { IN_MEMORY, StoreLockedError } from './database.ts'

export async function openDuckDB(path: string, sqlLimits: SqlLimits = SQL_LIMITS): Promise<Telemetry> {
  const { connect, close } = await openDatabase(path, TELEMETRY_MIGRATIONS, CREATE_VIEWS)
  const door = createSqlDoor(connect, sqlLimits)
  // A transaction gives all the statements of one read the same moment to look at.
  const read: Connect = (work) => connect((connection) => inTransaction(connection, () => work(connection)))
  return {
    append: await createAppend(connect),
    export: (selection) => exportSpans(connect, selection),
    changes: createChangeFeed(connect),
    reads: createReads(read),
    sessions: createSessions(read),
    issues: createIssues(connect),
    investigations: createInvestigations(connect),
    labels: createLabels(connect),
    scores: createScores(connect),
    overview: createOverview(connect),
    history: createHistory(connect),
    sql: door,
    close(): Promise<void> {
      door.interruptAll()
      return close()
    },
  }
}

/** Appends run one after another, so `seq` becomes visible in order and the change feed can keep a single mark. */
async function createAppend(connect: Connect): Promise<Telemetry['append']> {
  // Second copies get deleted, so the highest seq ever used may live on only in a mark.
  let { lastSeq } = await connect((connection) =>
    selectOne<{ lastSeq: number }>(
      connection,
      `SELECT greatest(derived_through, (SELECT max(seq) FROM internal.spans), (SELECT max(last_seq) FROM internal.traces))
       AS last_seq FROM internal.progress`,
    ),
  )
  let previous: Promise<unknown> = Promise.resolve()

  return (spans: ReceivedSpan[]): Promise<void> => {
    const rows = toSpanRows(spans, lastSeq + 1)
    lastSeq += rows.length
    const before = previous
    const appended = connect(async (connection) => {
      await before
      await inTransaction(connection, () => insert(connection, 'spans', rows))
    })
    previous = appended.catch(() => undefined)
    return appended
  }
}
