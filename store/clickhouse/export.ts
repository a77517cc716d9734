import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import type { Span } from '../span.ts'
import { allOf, type Parameters } from '../statement.ts'
import type { ParquetJob, TurnSelection } from '../telemetry.ts'
import { VIEW_NOTES } from '../view-notes.ts'
import type { Database } from './database.ts'
import { loadTraces } from './feed/traces.ts'

const LISTED = 20_000
const PAGE = { records: 8192, characters: 4_000_000 }

const CONDITIONS: Record<keyof TurnSelection, string> = {
  project: 'project = $project',
  session: 'session_id = $session',
  turn: 'turn_id IN (SELECT turn_id FROM internal.traces WHERE trace_id = $turn)',
  from: 'start_time >= $from',
  to: 'start_time < $to',
}

function conditionOf(selection: TurnSelection): [string, Parameters] {
  const given = Object.entries(selection).filter(([, value]) => value !== undefined)
  return [allOf(given.map(([name]) => CONDITIONS[name as keyof TurnSelection])), Object.fromEntries(given)]
}

type Listed = { anchor: number; turnId: string; traceIds: string[]; records: number; characters: number }

/** Whole turns at a time, in the order in which they were first derived. */
export async function* exportSpans(database: Database, selection: TurnSelection): AsyncGenerator<Span[]> {
  const [condition, parameters] = conditionOf(selection)
  const sql = `
    SELECT anchor, turn_id, trace_ids, records, characters FROM internal.turns
    WHERE anchor BETWEEN $anchor AND $began AND (anchor, turn_id) > ($anchor, $turnId) AND ${condition}
    ORDER BY anchor, turn_id LIMIT ${LISTED}`
  const began = database.tick()
  for (let after: Pick<Listed, 'anchor' | 'turnId'> | undefined = { anchor: 0, turnId: '' }; after; ) {
    const listed: Listed[] = await database.select(sql, {
      ...parameters,
      began,
      anchor: after.anchor,
      turnId: after.turnId,
    })
    for (const traceIds of pagesOf(listed)) {
      const traces = await loadTraces(database, traceIds)
      const copies = traces.flatMap(({ rows, spans }) =>
        spans.map((span, index) => ({ span, seq: rows[index]?.seq ?? 0 })),
      )
      yield copies.sort((a, b) => a.seq - b.seq).map(({ span }) => span)
    }
    after = listed[LISTED - 1]
  }
}

function* pagesOf(listed: Listed[]): Generator<string[]> {
  let [page, records, characters] = [[] as string[], 0, 0]
  for (const turn of listed) {
    page = page.concat(turn.traceIds)
    records += turn.records
    characters += turn.characters
    if (records < PAGE.records && characters < PAGE.characters) continue
    yield page
    ;[page, records, characters] = [[], 0, 0]
  }
  if (page.length > 0) yield page
}

/** A view with no row for each turn gives those rows, whole, that the turns count in. */
function rowsOf(view: string, turns: string): string {
  if (view === 'sessions') return `(project, session_id) IN (SELECT project, session_id ${turns})`
  const ofTurns = `turn_id IN (SELECT turn_id ${turns})`
  return view === 'issues' || view === 'reports'
    ? `issue_id IN (SELECT issue_id FROM internal.findings WHERE ${ofTurns})`
    : ofTurns
}

export async function writeParquet(database: Database, { view, selection, file }: ParquetJob): Promise<void> {
  if (!Object.hasOwn(VIEW_NOTES, view)) throw new Error(`No view ${view}`)
  const [condition, parameters] = conditionOf(selection)
  const where = Object.keys(parameters).length > 0 ? rowsOf(view, `FROM internal.turns WHERE ${condition}`) : 'true'
  const sql = `SELECT * FROM ${database.address.database}.${view} WHERE ${where} FORMAT Parquet`
  await pipeline(await database.download(sql, parameters), createWriteStream(file))
}
