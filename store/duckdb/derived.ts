import type { DuckDBConnection } from '@duckdb/node-api'
import { correctedKinds, otherMessages, placesOfEnds, withTurns } from '../deriving.ts'
import type { Finding } from '../finding.ts'
import type { Source as AnySource } from '../gathering.ts'
import { groupBy } from '../group.ts'
import type { Turn } from '../turn.ts'
import { insert } from './insert.ts'
import { atRevisionsOf, circleKey, traceKey } from './locate.ts'
import { followMarks, followMerges } from './merges.ts'
import { execute, inTransaction, selectOne } from './rows.ts'
import type { StoredTrace } from './traces.ts'

export type Source = AnySource<StoredTrace>

/** The tables that are a function of the spans, each with the rows that one turn puts there. */
const DERIVED: Record<string, (turn: Turn, source: Source) => object[]> = {
  traces: (_, { traces }) =>
    traces.map(({ traceId, firstSeq, lastSeq }) => ({ traceId, firstSeq, lastSeq, traceKey: traceKey(traceId) })),
  ties: (_, { ties }) =>
    ties.map((tie) => ({ ...tie, clues: JSON.stringify(tie.clues), circleKey: circleKey(tie.circle) })),
  outlines: (turn) => (turn.isRetold ? turn.spans : []),
  turns: (turn) => [turn],
  model_calls: (turn) => turn.modelCalls,
  tool_calls: (turn) => turn.toolCalls,
  messages: otherMessages,
}

/** The columns that all of a turn's rows take from the turn, in the tables that have them. */
function sharedOf(turn: Turn, { ties, receivedAt, live }: Source, revision: number, recipe: string): object {
  return {
    revision,
    recipe,
    live,
    receivedAt,
    project: turn.project,
    turnId: turn.turnId,
    isTied: ties.length > 0,
    offersTools: turn.offeredTools.size > 0,
    modelCalls: turn.modelCalls.length,
    toolCalls: turn.toolCalls.length,
    failedToolCalls: turn.toolCalls.filter((call) => call.failed).length,
    ...placesOfEnds(turn),
  }
}

export async function replaceTurns(
  connection: DuckDBConnection,
  sources: Source[],
  turns: Turn[],
  { recipe, derivedThrough }: { recipe: string; derivedThrough: number },
): Promise<void> {
  const derived = withTurns(sources, turns)
  const traces = sources.flatMap((source) => source.traces)
  const turnIds = formerTurns(sources)

  await inTransaction(connection, async () => {
    const { revision } = await selectOne<{ revision: number }>(
      connection,
      `UPDATE internal.progress SET derived_through = $derivedThrough, revision = revision + 1, recipe = $recipe,
         recipe_since = if(recipe = $recipe, recipe_since, revision + 1) RETURNING revision`,
      { derivedThrough, recipe },
    )
    const shared = derived.map(({ source, turn }) => sharedOf(turn, source, revision, recipe))
    await deleteSuperseded(connection, traces)
    await followMerges(connection, sources)
    await correctKinds(connection, sources, turns)
    for (const [table, rowsOf] of Object.entries(DERIVED)) {
      if (turnIds.length > 0) {
        const sql = `DELETE FROM internal.${table} WHERE ${atRevisionsOf(traces)} AND turn_id IN (SELECT unnest($turnIds))`
        await execute(connection, sql, { turnIds })
      }
      const [rows, beside]: [object[], object[]] = [[], []]
      for (const [index, { source, turn }] of derived.entries()) {
        for (const row of rowsOf(turn, source)) {
          rows.push(row)
          beside.push(shared[index] as object)
        }
      }
      await insert(connection, table, rows, beside)
    }
  })
}

function formerTurns(sources: Source[]): string[] {
  return [...new Set(sources.flatMap(({ traces }) => traces.flatMap(({ turnId }) => turnId ?? [])))]
}

export async function replaceFindings(
  connection: DuckDBConnection,
  sources: Source[],
  findings: Finding[],
): Promise<void> {
  const turnIds = formerTurns(sources)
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
    await followMarks(connection, sources)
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

async function correctKinds(connection: DuckDBConnection, sources: Source[], turns: Turn[]): Promise<void> {
  for (const { trace, kinds } of correctedKinds(sources, turns)) {
    const { traceId, firstSeq, lastSeq } = trace
    for (const [kind, same] of groupBy(kinds, ([, own]) => own)) {
      await execute(
        connection,
        'UPDATE internal.spans SET kind = $kind WHERE seq BETWEEN $firstSeq AND $lastSeq AND trace_id = $traceId AND span_id IN (SELECT unnest($spanIds))',
        { kind, firstSeq, lastSeq, traceId, spanIds: same.map(([spanId]) => spanId) },
      )
    }
  }
}
