import type { Span } from '../span.ts'
import { fromSpanRow, type SpanRow } from '../span-rows.ts'
import type { Parameters } from '../statement.ts'
import { allOf } from '../statement.ts'
import type { TurnSelection } from '../telemetry.ts'
import type { Connect } from './database.ts'
import { select, selectOne } from './rows.ts'

/** Rows are listed without their payloads, and then read in pages. So nothing large is ever sorted or held. */
const LISTED = 50_000
const PAGE = { rows: 4096, characters: 4_000_000 }

const CONDITIONS: Record<keyof TurnSelection, string> = {
  project: 'project = $project',
  session: 'session_id = $session',
  turn: 'turn_id IN (SELECT turn_id FROM internal.traces WHERE trace_id = $turn)',
  from: 'start_time >= epoch_ms($from)',
  to: 'start_time < epoch_ms($to)',
}

/** On internal.turns. It has no parameter if it selects all. */
export function selecting(selection: TurnSelection): [condition: string, parameters: Parameters] {
  const given = Object.entries(selection).filter(([, value]) => value !== undefined)
  return [allOf(given.map(([name]) => CONDITIONS[name as keyof TurnSelection])), Object.fromEntries(given)]
}

type Listed = { seq: number; size: number }

export async function* exportSpans(connect: Connect, selection: TurnSelection): AsyncGenerator<Span[]> {
  for await (const rows of exportRows(connect, selection)) yield rows.map(fromSpanRow)
}

/** What had been derived when it began, since later rows may still hold second copies. */
export async function* exportRows(connect: Connect, selection: TurnSelection, afterSeq = 0): AsyncGenerator<SpanRow[]> {
  const [condition, selected] = selecting(selection)
  const list = `
    SELECT seq, size + length(extras) AS size FROM internal.spans
    WHERE seq > $after AND seq <= $through AND trace_id IN (
      SELECT trace_id FROM internal.traces
      WHERE turn_id IN (SELECT turn_id FROM internal.turns WHERE ${condition}))
    ORDER BY seq LIMIT ${LISTED}`
  const { through } = await connect((connection) =>
    selectOne<{ through: number }>(connection, 'SELECT derived_through AS through FROM internal.progress'),
  )
  for (let after: number | undefined = afterSeq; after !== undefined; ) {
    const parameters: Parameters = { ...selected, after, through }
    const listed = await connect((connection) => select<Listed>(connection, list, parameters))
    for (const page of pagesOf(listed)) yield await readPage(connect, page)
    after = listed[LISTED - 1]?.seq
  }
}

function* pagesOf(listed: Listed[]): Generator<number[]> {
  let [page, characters] = [[] as number[], 0]
  for (const { seq, size } of listed) {
    page.push(seq)
    characters += size
    if (page.length < PAGE.rows && characters < PAGE.characters) continue
    yield page
    ;[page, characters] = [[], 0]
  }
  if (page.length > 0) yield page
}

async function readPage(connect: Connect, seqs: number[]): Promise<SpanRow[]> {
  const rows = await connect((connection) =>
    select<SpanRow>(
      connection,
      `SELECT * EXCLUDE (size, start_time, duration_ms) FROM internal.spans
       WHERE seq BETWEEN $first AND $last AND seq IN (SELECT unnest($seqs)::BIGINT)`,
      { first: seqs[0] ?? 0, last: seqs.at(-1) ?? 0, seqs: seqs.map(String) },
    ),
  )
  return rows.sort((a, b) => a.seq - b.seq)
}
