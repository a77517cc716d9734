import { SQL_LIMITS, type SqlDoor, type SqlLimits } from '../sql.ts'
import type { Readers, Telemetry } from '../telemetry.ts'
import type { ServerUpkeep } from '../upkeep.ts'
import type { ReadVitals, Vitals } from '../vitals.ts'
import type { Address } from './address.ts'
import { append } from './append.ts'
import { type Database, openDatabase } from './database.ts'
import { openSqlDoor } from './door/door.ts'
import { makeReader } from './door/reader.ts'
import { createErasure } from './erasure.ts'
import { exportSpans, writeParquet } from './export.ts'
import { createChangeFeed, type Revisions } from './feed/changes.ts'
import { createHistory } from './history.ts'
import { createInvestigations } from './investigations.ts'
import { createIssues } from './issues.ts'
import { createLabels } from './labels.ts'
import { createOverview } from './overview.ts'
import { createReads } from './reads.ts'
import { type MainNode, prepare } from './schema.ts'
import { createScores } from './scores.ts'
import { readNews, readPage } from './sessions/list.ts'
import { readSession } from './sessions/summaries.ts'
import { readNames, readValues } from './sessions/values.ts'
import { createUpkeep } from './upkeep.ts'

/** Long enough for a deletion, which waits for every part that it changes. */
const TIMEOUT_MS = 300_000

/** Only makes the tables and views. */
export async function prepareClickHouse(address: Address, node: MainNode): Promise<void> {
  const database = openDatabase(address, TIMEOUT_MS)
  await prepare(database, node).finally(database.close)
}

/** For the main node, which makes the tables and is alone in deriving. */
export async function openClickHouse(
  address: Address,
  node: MainNode,
  sqlLimits: SqlLimits = SQL_LIMITS,
): Promise<Telemetry<ServerUpkeep>> {
  const database = openDatabase(address, TIMEOUT_MS)
  try {
    await prepare(database, node)
    const door = await openSqlDoor(database, await makeReader(database), sqlLimits)
    const { latest } = await database.selectOne<{ latest: number }>('SELECT max(edition) AS latest FROM stored.turns')
    database.tickPast(latest)
    const saved = database.tick()
    const revisions: Revisions = { saved, scanned: saved }
    return {
      ...readersOf(database, revisions, door.without()),
      append: (spans) => append(database, spans),
      writeParquet: (job) => writeParquet(database, job),
      changes: createChangeFeed(database, revisions),
      erasure: createErasure(database),
      upkeep: createUpkeep(database),
      vitals: createVitals(database),
      without: (project) => readersOf(database.without(project), revisions, door.without(project)),
      close: () => door.close().then(database.close),
    }
  } catch (error) {
    await database.close()
    throw error
  }
}

function readersOf(database: Database, revisions: Revisions, sql: SqlDoor): Readers {
  return {
    sql,
    export: (selection) => exportSpans(database, selection),
    reads: createReads(database),
    sessions: {
      list: (query) => readPage(database, query, revisions.saved),
      news: (filter, since) => readNews(database, filter, since),
      values: (query) => readValues(database, query),
      names: (query) => readNames(database, query),
      get: (sessionId, project) => readSession(database, sessionId, project),
    },
    issues: createIssues(database),
    investigations: createInvestigations(database, revisions),
    labels: createLabels(database),
    scores: createScores(database, revisions),
    overview: createOverview(database),
    history: createHistory(database, revisions),
  }
}

function createVitals({ select, selectOne }: Database): ReadVitals {
  return async (spendOf) => ({
    ...(await selectOne<Pick<Vitals, 'waitingSince'>>(
      'SELECT minOrNull(received_at) AS waiting_since FROM internal.inbox WHERE received_at > 0',
    )),
    spend: await select(
      `SELECT ifNull(model, 'unknown') AS model_, ifNull(sum(cost_usd), 0) AS usd,
         ifNull(sum(input_tokens), 0) AS input_tokens_, ifNull(sum(output_tokens), 0) AS output_tokens_
       FROM internal.model_calls WHERE start_time >= $since AND project = $project GROUP BY model_ ORDER BY model_`,
      spendOf,
    ),
  })
}
