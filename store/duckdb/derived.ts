import type { DuckDBConnection } from '@duckdb/node-api'
import type { Finding } from '../finding.ts'
import { groupBy } from '../group.ts'
import type { Turn } from '../turn.ts'
import { execute, insert, inTransaction, selectOne } from './rows.ts'
import type { StoredTrace } from './traces.ts'

interface Source {
  trace: StoredTrace
  recipe: string
  live: boolean
}

/** The tables that are a function of the spans, each with the rows that one turn puts there. */
const DERIVED: Record<string, (turn: Turn, source: Source) => object[]> = {
  traces: (_, { trace }) => [trace],
  turns: (turn, { trace, recipe, live }) => [
    {
      ...turn,
      recipe,
      live,
      offersTools: turn.offeredTools.size > 0,
      receivedAt: trace.receivedAt,
      modelCalls: turn.modelCalls.length,
      toolCalls: turn.toolCalls.length,
      failedToolCalls: turn.toolCalls.filter((call) => call.failed).length,
    },
  ],
  model_calls: (turn) => turn.modelCalls,
  tool_calls: (turn) => turn.toolCalls,
  messages: (turn) => turn.messages,
}

export async function replaceTurns(
  connection: DuckDBConnection,
  traces: StoredTrace[],
  turns: Turn[],
  { recipe, derivedThrough, live }: { recipe: string; derivedThrough: number; live: Set<string> },
): Promise<void> {
  const byId = new Map(turns.map((turn) => [turn.turnId, turn]))
  const known = traces.filter((trace) => trace.revision !== null)
  const outdated = {
    turnIds: known.map((trace) => trace.traceId),
    since: Math.min(...known.map((trace) => trace.revision ?? 0)),
  }

  await inTransaction(connection, async () => {
    const { revision } = await selectOne<{ revision: number }>(
      connection,
      'UPDATE internal.progress SET derived_through = $derivedThrough, revision = revision + 1 RETURNING revision',
      { derivedThrough },
    )
    await deleteSuperseded(connection, traces)
    await correctKinds(connection, traces, byId)
    for (const [table, rowsOf] of Object.entries(DERIVED)) {
      if (known.length > 0) {
        const sql = `DELETE FROM internal.${table} WHERE revision >= $since AND turn_id IN (SELECT unnest($turnIds))`
        await execute(connection, sql, outdated)
      }
      const rows = traces.flatMap((trace) => {
        const turn = byId.get(trace.traceId)
        if (!turn) throw new Error(`No turn was derived from trace ${trace.traceId}`)
        const { project, turnId } = turn
        return rowsOf(turn, { trace, recipe, live: live.has(turnId) }).map((row) => ({
          ...row,
          revision,
          project,
          turnId,
        }))
      })
      await insert(connection, table, rows)
    }
  })
}

export async function replaceFindings(
  connection: DuckDBConnection,
  traces: StoredTrace[],
  findings: Finding[],
): Promise<void> {
  const turnIds = traces.filter((trace) => trace.revision !== null).map((trace) => trace.traceId)
  if (turnIds.length === 0 && findings.length === 0) return
  await inTransaction(connection, async () => {
    if (turnIds.length > 0) {
      await noteLateFindings(connection, new Set(turnIds), findings)
      await execute(
        connection,
        'DELETE FROM internal.findings WHERE model IS NULL AND turn_id IN (SELECT unnest($turnIds))',
        { turnIds },
      )
    }
    await insert(connection, 'findings', findings)
  })
}

async function noteLateFindings(connection: DuckDBConnection, known: Set<string>, findings: Finding[]): Promise<void> {
  const ofKnown = findings.filter(({ turnId }) => known.has(turnId))
  if (ofKnown.length === 0) return
  await execute(
    connection,
    `INSERT OR REPLACE INTO internal.late_findings
     SELECT DISTINCT turn_id, issue_id, epoch_ms($now)
     FROM (SELECT unnest($turnIds) AS turn_id, unnest($issueIds) AS issue_id)
     ANTI JOIN internal.findings USING (turn_id, issue_id)`,
    { now: Date.now(), turnIds: ofKnown.map(({ turnId }) => turnId), issueIds: ofKnown.map(({ issueId }) => issueId) },
  )
}

async function deleteSuperseded(connection: DuckDBConnection, traces: StoredTrace[]): Promise<void> {
  const seqs = traces.flatMap((trace) => trace.supersededSeqs).map(String)
  if (seqs.length === 0) return
  await execute(connection, 'DELETE FROM internal.spans WHERE seq IN (SELECT unnest($seqs)::BIGINT)', { seqs })
}

/** A span's kind is read as it arrives. A later version's conventions may know better. */
async function correctKinds(
  connection: DuckDBConnection,
  traces: StoredTrace[],
  turns: Map<string, Turn>,
): Promise<void> {
  for (const { traceId, spans, firstSeq } of traces) {
    const stored = new Map(spans.map((span) => [span.spanId, span.kind]))
    const changed = turns.get(traceId)?.spans.filter((span) => span.kind !== stored.get(span.spanId)) ?? []
    for (const [kind, same] of groupBy(changed, (span) => span.kind)) {
      await execute(
        connection,
        'UPDATE internal.spans SET kind = $kind WHERE seq >= $firstSeq AND trace_id = $traceId AND span_id IN (SELECT unnest($spanIds))',
        { kind, firstSeq, traceId, spanIds: same.map((span) => span.spanId) },
      )
    }
  }
}
