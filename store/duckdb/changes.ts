import type { DuckDBConnection } from '@duckdb/node-api'
import { changedTurnOf, gatherTurns } from '../gathering.ts'
import type { Parameters } from '../statement.ts'
import type { ChangeFeed, Changes, Freshness } from '../telemetry.ts'
import type { Joiner } from '../ties.ts'
import type { Connect } from './database.ts'
import { replaceFindings, replaceTurns, type Source } from './derived.ts'
import { keepLatest } from './pruning.ts'
import type { Recent } from './recent.ts'
import { execute, inTransaction, select, selectOne } from './rows.ts'
import { readRelatives } from './ties.ts'
import { loadTraces, tracesOfTurns } from './traces.ts'

/** A batch ends at whichever of these it reaches first. Its turns are then loaded whole. */
const BATCH = { spans: 4096, characters: 16_000_000, turns: 128 }

const IS_CLOSING = '(NOT closed AND received_at <= epoch_ms($quietBefore))'

type Progress = {
  derivedThrough: number
  revision: number
  scannedRevision: number
  recipe: string
  recipeSince: number
}

const readProgress = (connection: DuckDBConnection): Promise<Progress> =>
  selectOne(connection, 'FROM internal.progress')

/** Each way of being due is a scan of its own, since an OR would keep DuckDB from skipping row groups. */
function dueTurns(progress: Progress, { recipe }: Freshness): string {
  const turns = `SELECT turn_id, closed, start_time, ${IS_CLOSING} AS live FROM internal.turns`
  return `(
    ${turns} WHERE closed = false AND ${IS_CLOSING}
    UNION ALL ${turns} WHERE ${isStale(progress, recipe)} AND NOT ${IS_CLOSING})`
}

function isStale({ recipe, recipeSince }: Progress, wanted: string): string {
  return recipe === wanted ? `revision < ${recipeSince} AND recipe <> $recipe` : 'recipe <> $recipe'
}

export function createChangeFeed(
  connect: Connect,
  recent: Recent,
  onIdle: (derivedThrough: number) => void,
): ChangeFeed {
  let dueFirst = false

  async function next(freshness: Freshness, joiner: Joiner): Promise<Changes | null> {
    return connect(async (connection) => {
      const progress = await readProgress(connection)
      const batch = await pickBatch(connection, progress, freshness, dueFirst, recent)
      dueFirst = batch !== null && batch.through > progress.derivedThrough
      if (!batch) {
        onIdle(progress.derivedThrough)
        return null
      }
      const changed = await loadTraces(connection, batch.traceIds, progress.derivedThrough, recent)
      const gathered = await gatherTurns(changed, joiner, {
        relatives: (query) => readRelatives(connection, query, changed),
        load: (traceIds) => loadTraces(connection, traceIds, 'derived'),
      })
      const sources = gathered.map((turn): Source => {
        const { imported, receivedAt } = turn.traces.reduce((a, b) => (b.lastSeq > a.lastSeq ? b : a))
        const live = !imported && turn.traces.some(({ grown, turnId }) => grown || batch.live.has(turnId ?? ''))
        return { turnId: turn.turnId, traces: turn.traces, ties: turn.ties, imported, receivedAt, live }
      })
      const marks = { recipe: freshness.recipe, derivedThrough: batch.through }
      return {
        turns: sources.map((source) => changedTurnOf(source, freshness)),
        async saveTurns(turns) {
          await connect((writer) => replaceTurns(writer, sources, turns, marks))
          const open = new Set(turns.flatMap(({ closed, turnId }) => (closed ? [] : turnId)))
          const ended = sources.flatMap(({ turnId, traces }) => (open.has(turnId) ? [] : traces))
          recent.release(
            batch.through,
            ended.map(({ traceId }) => traceId),
          )
        },
        saveFindings: (findings) => connect((writer) => replaceFindings(writer, sources, findings)),
        finish: () =>
          connect((writer) => execute(writer, 'UPDATE internal.progress SET scanned_revision = revision', {})),
      }
    })
  }

  const withProgress = <Result>(
    work: (connection: DuckDBConnection, progress: Progress) => Promise<Result>,
  ): Promise<Result> =>
    connect((connection) => inTransaction(connection, async () => work(connection, await readProgress(connection))))

  const pending: ChangeFeed['pending'] = (freshness) =>
    withProgress(async (connection, progress) => {
      const { turns } = await selectOne<{ turns: number }>(
        connection,
        `SELECT count(*) AS turns FROM (
           SELECT trace_id FROM internal.spans WHERE seq > ${progress.derivedThrough}
           UNION SELECT turn_id FROM internal.turns WHERE revision > ${progress.scannedRevision}
           UNION SELECT turn_id FROM ${dueTurns(progress, freshness)})`,
        { ...freshness },
      )
      if (turns === 0) onIdle(progress.derivedThrough)
      return turns
    })

  const progress: ChangeFeed['progress'] = (recipe) =>
    withProgress((connection, marks) =>
      selectOne(
        connection,
        `SELECT count(*) - (SELECT count(*) FROM internal.turns WHERE ${isStale(marks, recipe)}) AS done, count(*) AS total
         FROM internal.turns`,
        { recipe },
      ),
    )

  return {
    next,
    pending,
    progress,
    backlog: recent.backlog,
    isShared: false,
    keepLatest: (count) => connect((connection) => keepLatest(connection, count)).finally(recent.forget),
  }
}

/** `live` has the turns that count as traffic even without a new span. */
type Batch = { traceIds: string[]; live: Set<string>; through: number }

/** An interrupted batch comes first. New spans and due turns then take turns, so that neither starves the other. */
async function pickBatch(
  connection: DuckDBConnection,
  progress: Progress,
  freshness: Freshness,
  dueFirst: boolean,
  recent: Recent,
): Promise<Batch | null> {
  const batchOf = async (sql: string, parameters?: Parameters): Promise<Batch> => {
    const turns = await select<{ turnId: string; live: boolean }>(connection, sql, parameters)
    const live = new Set(turns.flatMap((turn) => (turn.live ? turn.turnId : [])))
    const turnIds = turns.map((turn) => turn.turnId)
    const traceIds = turnIds.length > 0 ? await tracesOfTurns(connection, turnIds) : []
    return { traceIds, live, through: progress.derivedThrough }
  }
  if (progress.revision > progress.scannedRevision)
    return batchOf(`SELECT turn_id, live FROM internal.turns WHERE revision > ${progress.scannedRevision}`)
  const arrivals = (): Promise<Batch | null> => readArrivals(connection, progress.derivedThrough, recent)
  const due = async (): Promise<Batch | null> => {
    const batch = await batchOf(
      `FROM ${dueTurns(progress, freshness)} ORDER BY closed, start_time LIMIT ${BATCH.turns}`,
      {
        ...freshness,
      },
    )
    return batch.traceIds.length > 0 ? batch : null
  }
  return dueFirst ? ((await due()) ?? arrivals()) : ((await arrivals()) ?? due())
}

async function readArrivals(connection: DuckDBConnection, after: number, recent: Recent): Promise<Batch | null> {
  const arrived =
    recent.after(after)?.map(({ span, seq, size }) => ({ traceId: span.traceId, seq, size })) ??
    (await select<{ traceId: string; seq: number; size: number }>(
      connection,
      `SELECT trace_id, seq, size FROM internal.spans WHERE seq > $after ORDER BY seq LIMIT ${BATCH.spans}`,
      { after },
    ))
  const lastSeqs = new Map<string, number>()
  let [through, characters] = [after, 0]
  for (const { traceId, seq, size } of arrived.slice(0, BATCH.spans)) {
    if (characters >= BATCH.characters) break
    lastSeqs.set(traceId, seq)
    through = seq
    characters += size
  }
  if (lastSeqs.size === 0) return null
  // A long turn is loaded whole by the first batch that touches it. Later batches need not derive it again.
  const derived = await select<{ traceId: string; lastSeq: number }>(
    connection,
    'SELECT trace_id, last_seq FROM internal.traces WHERE last_seq > $after',
    { after },
  )
  const lastDerived = new Map(derived.map((trace) => [trace.traceId, trace.lastSeq]))
  return {
    traceIds: [...lastSeqs].flatMap(([traceId, seq]) => (seq > (lastDerived.get(traceId) ?? 0) ? traceId : [])),
    live: new Set(),
    through,
  }
}
