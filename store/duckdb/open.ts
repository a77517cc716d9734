import { SQL_LIMITS, type SqlLimits } from '../sql.ts'
import type { Telemetry } from '../telemetry.ts'
import type { Upkeep } from '../upkeep.ts'
import { createAppend } from './append.ts'
import { createChangeFeed } from './changes.ts'
import { openDatabase } from './database.ts'
import { createSqlDoor } from './door/door.ts'
import { readersWithout } from './door/readers.ts'
import { createErasure } from './erasure.ts'
import { exportSpans } from './export.ts'
import { createHistory } from './history.ts'
import { createInvestigations } from './investigations.ts'
import { createIssues } from './issues.ts'
import { createLabels } from './labels.ts'
import { TELEMETRY_MIGRATIONS } from './migrations.ts'
import { createOverview } from './overview.ts'
import { writeParquet } from './parquet.ts'
import { createReads } from './reads.ts'
import { transactional } from './rows.ts'
import { createScores } from './scores.ts'
import { createSessions } from './sessions.ts'
import { createSummaries } from './summaries/upkeep.ts'
import { withUpkeep } from './upkeep.ts'
import { CREATE_VIEWS } from './views.ts'
import { createVitals } from './vitals.ts'

export { IN_MEMORY, StoreLockedError } from './database.ts'

export async function openDuckDB(path: string, sqlLimits: SqlLimits = SQL_LIMITS): Promise<Telemetry<Upkeep>> {
  const { connect, close, upkeep } = await withUpkeep(path, () =>
    openDatabase(path, TELEMETRY_MIGRATIONS, CREATE_VIEWS),
  )
  const door = createSqlDoor(connect, sqlLimits)
  const read = transactional(connect)
  const { append, recent } = await createAppend(connect)
  const summaries = createSummaries(connect)
  return {
    append,
    export: (selection) => exportSpans(connect, selection),
    changes: createChangeFeed(connect, recent, summaries.catchUp),
    reads: createReads(read, summaries),
    sessions: createSessions(read, summaries),
    issues: createIssues(connect, summaries),
    writeParquet: (job) => writeParquet(connect, path, job),
    erasure: createErasure(connect, recent, summaries),
    upkeep,
    investigations: createInvestigations(connect),
    labels: createLabels(connect),
    scores: createScores(connect),
    overview: createOverview(summaries),
    vitals: createVitals(read),
    history: createHistory(connect, summaries),
    sql: door,
    without: readersWithout(connect, door, summaries),
    close(): Promise<void> {
      door.interruptAll()
      return close()
    },
  }
}
