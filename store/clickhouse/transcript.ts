import { TRANSCRIPT_LIMITS as LIMITS, type Neighbour, passageLength, type Transcript } from '../transcript.ts'
import type { Database } from './database.ts'
import { digest, ofTurns } from './fragments.ts'

type Passages = Record<string, unknown>

/** A tuple cannot be null, so a missing text comes as one of nulls. */
function passage(column: string, among = 1): string {
  return `CAST(
    (leftUTF8(${column}, ${passageLength(among)}), rightUTF8(${column}, ${LIMITS.end}), lengthUTF8(${column}), ${digest(column)}),
    'Tuple(start Nullable(String), end Nullable(String), length Nullable(Int32), digest Nullable(String))')`
}

function withoutEmpty(row: Passages): Passages {
  const isEmpty = (value: unknown): boolean => (value as { digest?: unknown } | null)?.digest === null
  return Object.fromEntries(Object.entries(row).map(([key, value]) => [key, isEmpty(value) ? null : value]))
}

export async function readTranscript(database: Database, turnId: string): Promise<Transcript | null> {
  const rows = async <Row>(columns: string, table: string, order: string): Promise<Row[]> => {
    const sql = `SELECT ${columns} FROM internal.${table} WHERE ${ofTurns()} ORDER BY ${order}`
    return (await database.select<Passages>(sql, { turnIds: [turnId] })).map(withoutEmpty) as Row[]
  }
  const [turn] = await rows<
    Pick<Transcript, 'question' | 'answer'> & { project: string; sessionId: string; size: number }
  >(
    `project, session_id, greatest(span_count, model_calls + tool_calls) AS size,
     ${passage('input')} AS question, ${passage('output')} AS answer`,
    'turns',
    'n',
  )
  if (!turn) return null
  const { project, sessionId, size, question, answer } = turn
  const session = await database.select<{ turnId: string }>(
    `SELECT turn_id FROM internal.turns
     WHERE project = $project AND session_id = $sessionId AND (is_agent OR turn_id = $turnId) ORDER BY start_time, turn_id`,
    { project, sessionId, turnId },
  )
  const place = session.findIndex((other) => other.turnId === turnId)
  const neighbours = (from: number, to: number): Promise<Neighbour[]> =>
    database.select(
      `SELECT turn_id, start_time, leftUTF8(input, ${LIMITS.neighbour}) AS question, leftUTF8(output, ${LIMITS.neighbour}) AS answer,
         arraySort(tools) AS tools_
       FROM internal.turns WHERE ${ofTurns()} ORDER BY start_time, turn_id`,
      { turnIds: session.slice(Math.max(0, from), to).map((other) => other.turnId) },
    )
  return {
    question,
    answer,
    messages: await rows(`span_id, position, role, ${passage('text', size)} AS text_`, 'messages', 'position'),
    calls: await rows(
      `call_id, span_id, position, agent, tool, failed, error,
       ${passage('arguments', size)} AS arguments_, ${passage('result', size)} AS result_`,
      'tool_calls',
      'position',
    ),
    turnsBefore: place,
    before: await neighbours(place - LIMITS.before, place),
    next: (await neighbours(place + 1, place + 2))[0] ?? null,
  }
}
