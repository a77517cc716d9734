import type { DuckDBConnection } from '@duckdb/node-api'
import { TRANSCRIPT_LIMITS as LIMITS, type Neighbour, passageLength, type Transcript } from '../transcript.ts'
import { atRevisionsOf, locateTraces } from './locate.ts'
import { MESSAGES } from './messages.ts'
import { select } from './rows.ts'

type Located = { turnId: string; revision: number }

const OF_TURN = 'revision = $revision AND turn_id = $turnId'

function passage(column: string, among = 1): string {
  const length = passageLength(among)
  return `if(${column} IS NULL, NULL, {
    'start': left(${column}, ${length}), 'end': right(${column}, ${LIMITS.end}),
    'length': length(${column})::INTEGER, 'digest': left(md5(${column}), 12) })`
}

export async function readTranscript(connection: DuckDBConnection, turnId: string): Promise<Transcript | null> {
  const near = atRevisionsOf(await locateTraces(connection, [turnId]))
  const [turn] = await select<{ revision: number; project: string; sessionId: string; size: number }>(
    connection,
    `SELECT revision, project, session_id, greatest(span_count, model_calls + tool_calls) AS size FROM internal.turns
     WHERE ${near} AND turn_id = $turnId`,
    { turnId },
  )
  if (!turn) return null
  const { revision, project, sessionId, size } = turn
  const rows = <Row>(columns: string, table: string, order: string): Promise<Row[]> =>
    select(connection, `SELECT ${columns} FROM ${table} WHERE ${OF_TURN} ORDER BY ${order}`, {
      revision,
      turnId,
    })

  const session = await select<Located>(
    connection,
    `SELECT turn_id, revision FROM internal.turns
     WHERE project = $project AND session_id = $sessionId AND (is_agent OR turn_id = $turnId) ORDER BY start_time, turn_id`,
    { project, sessionId, turnId },
  )
  const place = session.findIndex((other) => other.turnId === turnId)
  const before: Neighbour[] = []
  for (const other of session.slice(Math.max(0, place - LIMITS.before), place))
    before.push(...(await readNeighbour(connection, other)))
  const following = session[place + 1]
  const [next = null] = following ? await readNeighbour(connection, following) : []

  const [ends] = await rows<Pick<Transcript, 'question' | 'answer'>>(
    `${passage('input')} AS question, ${passage('output')} AS answer`,
    'internal.turns',
    'turn_id',
  )
  return {
    question: ends?.question ?? null,
    answer: ends?.answer ?? null,
    messages: await rows(`span_id, position, role, ${passage('text', size)} AS text`, MESSAGES, 'position'),
    calls: await rows(
      `call_id, span_id, position, agent, tool, failed, error,
       ${passage('arguments', size)} AS arguments, ${passage('result', size)} AS result`,
      'internal.tool_calls',
      'position',
    ),
    turnsBefore: place,
    before,
    next,
  }
}

function readNeighbour(connection: DuckDBConnection, { turnId, revision }: Located): Promise<Neighbour[]> {
  return select(
    connection,
    `SELECT turn_id, start_time, left(input, ${LIMITS.neighbour}) AS question, left(output, ${LIMITS.neighbour}) AS answer,
       (SELECT coalesce(list(DISTINCT tool ORDER BY tool), []) FROM internal.tool_calls WHERE ${OF_TURN}) AS tools
     FROM internal.turns WHERE ${OF_TURN}`,
    { turnId, revision },
  )
}
