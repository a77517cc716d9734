import { spansOf } from '../gathering.ts'
import {
  MAX_MATCHES,
  type Match,
  type MatchQuery,
  PREVIEW,
  type Reads,
  type StoredToolCall,
  type TurnDetail,
} from '../reads.ts'
import { spanAmong } from '../span.ts'
import { built } from '../statement.ts'
import type { SpanOutline, TurnSummary } from '../turn.ts'
import type { Database } from './database.ts'
import { untilScanned } from './feed/inbox.ts'
import { loadSpan, loadTurns, locateTraces } from './feed/traces.ts'
import { digest, FINDING, MARKED, matches, ofTurns, TURN_SUMMARY } from './fragments.ts'
import { readLabels } from './labels.ts'

export function createReads(database: Database): Reads {
  async function turnOf(traceId: string): Promise<{ turnIds: string[] }> {
    return { turnIds: (await locateTraces(database, [traceId])).map(({ turnId }) => turnId) }
  }
  return {
    projects: () =>
      database.select(
        `SELECT project, countIf(is_agent) AS turns, countIf(NOT is_agent AND span_count > 0) AS other_traces, sum(span_count) AS spans
         FROM internal.turns GROUP BY project ORDER BY project`,
      ),
    turn: async (traceId) => readTurn(database, await turnOf(traceId)),
    untilScanned: (traceIds, signal) => untilScanned(database, traceIds, signal),
    async toolCall(traceId, callId) {
      const sql = `SELECT ${TOOL_CALL}, arguments, result FROM internal.tool_calls WHERE ${ofTurns()} AND call_id = $callId`
      return (await database.select<StoredToolCall>(sql, { ...(await turnOf(traceId)), callId }))[0] ?? null
    },
    matches: (query) => readMatches(database, query),
    span: async (traceId, spanId) => spanAmong(await loadSpan(database, traceId, spanId), spanId),
    spansOfTurns: async (turnIds) => (await loadTurns(database, turnIds)).map(spansOf),
    async retoldTurn(traceId) {
      const sql = `SELECT turn_id FROM internal.outlines WHERE ${ofTurns()} LIMIT 1`
      return (await database.select<{ turnId: string }>(sql, await turnOf(traceId)))[0]?.turnId ?? null
    },
    existing: async (ids) => (ids.length > 0 ? database.select(EXISTING, { ids }) : []),
    findings: () => database.select(`SELECT ${FINDING} FROM internal.findings ORDER BY start_time, turn_id, n`),
  }
}

function preview(column: string, length: number | string): string {
  return `if(lengthUTF8(${column}) > ${length}, concat(substringUTF8(${column}, 1, ${length}), '…'), ${column}) AS ${column}_`
}

const TOOL_CALL = `call_id, span_id, position, agent, tool, start_time, duration_ms, failed, error, source, provider_call_id,
  requested_by`
const MODEL_CALL = `call_id, span_id, agent, kind, model, provider, start_time, duration_ms, input_tokens, cached_input_tokens,
  cache_write_tokens, output_tokens, cost_usd, failed, error, finish_reason, resumed, is_aside`
const OUTLINE = 'trace_id, span_id, parent_span_id, name, kind, status, start_time, duration_ms'
const MESSAGE_LENGTH = `greatest(${PREVIEW.call}, least(${PREVIEW.message}, intDiv(${PREVIEW.allMessages}, greatest(count() OVER (), 1))))`

async function readTurn(database: Database, chosen: { turnIds: string[] }): Promise<TurnDetail | null> {
  const ofTurn = <Row>(columns: string, table: string, order = 'n'): Promise<Row[]> =>
    database.select(`SELECT ${columns} FROM internal.${table} WHERE ${ofTurns()} ORDER BY ${order}`, chosen)
  const [head] = await ofTurn<TurnSummary & { traceIds: string[] }>(
    `${TURN_SUMMARY}, ${preview('input', PREVIEW.message)}, ${preview('output', PREVIEW.message)}, trace_ids`,
    'turns',
  )
  if (!head) return null
  const { traceIds, ...turn } = head
  const [messages, modelCalls, toolCalls, retold, findings, labels] = await Promise.all([
    ofTurn<TurnDetail['messages'][number]>(
      `span_id, position, role, ${preview('text', MESSAGE_LENGTH)}, toBool(lengthUTF8(text) > ${MESSAGE_LENGTH}) AS cut, ${digest('text')} AS digest`,
      'messages',
      'position',
    ),
    ofTurn<TurnDetail['modelCalls'][number]>(MODEL_CALL, 'model_calls'),
    ofTurn<TurnDetail['toolCalls'][number]>(
      `${TOOL_CALL}, ${preview('arguments', PREVIEW.call)}, ${preview('result', PREVIEW.call)},
       ${digest('arguments')} AS arguments_digest, ${digest('result')} AS result_digest`,
      'tool_calls',
    ),
    ofTurn<SpanOutline>(OUTLINE, 'outlines'),
    database.select<TurnDetail['findings'][number]>(
      `SELECT ${FINDING}, mark, toBool(issue_id IN (SELECT issue_id FROM internal.issue_states WHERE state = 'muted')) AS muted
       FROM internal.findings f ${MARKED} WHERE turn_id IN $turnIds ORDER BY model IS NOT NULL, n`,
      chosen,
    ),
    readLabels(database, chosen.turnIds),
  ])
  const spans = retold.length > 0 ? retold : await readOutlines(database, traceIds)
  return { turn, messages, modelCalls, toolCalls, findings, labels, spans }
}

function readOutlines(database: Database, traceIds: string[]): Promise<SpanOutline[]> {
  return database.select(
    `SELECT ${OUTLINE} FROM internal.spans WHERE trace_id IN $traceIds AND NOT is_log ORDER BY start_ns, end_ns, span_id`,
    { traceIds },
  )
}

function readMatches(database: Database, { turnIds, patterns, inSpans }: MatchQuery): Promise<Match[]> {
  return database.select(
    ...built((bind) => {
      const chosen = bind(turnIds)
      const wanted = ofTurns(chosen)
      const traces = `(SELECT turn_id, arrayJoin(trace_ids) AS trace_id FROM internal.turns WHERE ${wanted})`
      const spans = `UNION ALL
        SELECT turn_id, span_id, NULL, NULL, ${joined('name', 'status_message')}
        FROM (SELECT * FROM internal.spans WHERE trace_id IN (SELECT trace_id FROM ${traces})) s JOIN ${traces} t USING (trace_id)
        WHERE NOT is_log`
      return `
        SELECT turn_id, span_id, call_id, position FROM (
          SELECT * EXCEPT (text), ${patterns.map((pattern) => matches('text', bind(pattern))).join(' + ')} AS terms FROM (
            SELECT turn_id, span_id, NULL AS call_id, position, text FROM internal.messages WHERE ${wanted}
            UNION ALL
            SELECT turn_id, span_id, call_id, position, ${joined('tool', 'arguments', 'result', 'error')}
            FROM internal.tool_calls WHERE ${wanted}
            UNION ALL
            SELECT turn_id, span_id, call_id, NULL, error FROM internal.model_calls WHERE error IS NOT NULL AND ${wanted}
            ${inSpans ? spans : ''}))
        WHERE terms > 0 QUALIFY terms = max(terms) OVER () ORDER BY turn_id, position, span_id LIMIT ${MAX_MATCHES + 1}`
    }),
  )
}

/** With spaces between those that are not null. */
const joined = (...columns: string[]): string =>
  `arrayStringConcat([${columns.map((column) => `toString(${column})`)}], ' ')`

const EXISTING = `
  SELECT DISTINCT kind_, id, owner AS turn_id FROM (
    SELECT 'turn' AS kind_, trace_id AS id, NULL AS owner FROM internal.traces WHERE trace_id IN $ids
    UNION ALL SELECT 'session', session_id, NULL FROM internal.turns WHERE session_id IN $ids
    UNION ALL SELECT 'user', user_id, NULL FROM internal.turns WHERE user_id IN $ids
    UNION ALL SELECT 'issue', issue_id, NULL FROM internal.findings WHERE issue_id IN $ids
    UNION ALL SELECT 'finding', finding_id, turn_id FROM internal.findings WHERE finding_id IN $ids
    UNION ALL SELECT 'call', call_id, turn_id FROM internal.tool_calls WHERE call_id IN $ids
    UNION ALL SELECT 'span', span_id, turn_id
      FROM (SELECT trace_id, turn_id FROM internal.traces) t JOIN (SELECT trace_id, span_id FROM stored.spans WHERE span_id IN $ids) s USING (trace_id))`
