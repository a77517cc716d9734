import { correctedKinds, placesOfEnds, withTurns } from '../../deriving.ts'
import type { Source as AnySource } from '../../gathering.ts'
import { timingOf } from '../../span.ts'
import { sumKnown, type Turn, tokensOf } from '../../turn.ts'
import type { Database } from '../database.ts'
import type { TableName } from '../tables.ts'
import { followMerges } from './merges.ts'
import type { StoredTrace } from './traces.ts'

export type Source = AnySource<StoredTrace>

interface Stamp {
  revision: number
  recipe: string
  noteOpen(anchor: number): void
}

/** The tables that are a function of the spans, with the rows that a turn puts there. `extents` go by this order. */
const DERIVED: [TableName, (turn: Turn, source: Source, stamp: Stamp) => object[]][] = [
  ['turns', (turn, source, stamp) => [turnRow(turn, source, stamp)]],
  ['model_calls', (turn) => turn.modelCalls],
  ['tool_calls', (turn) => turn.toolCalls],
  ['messages', (turn) => turn.messages],
  ['outlines', (turn) => (turn.isRetold ? turn.spans : [])],
  ['ties', (_, { ties }) => ties.map((tie) => ({ ...tie, clues: JSON.stringify(tie.clues) }))],
]

const DERIVED_TABLES: TableName[] = DERIVED.map(([table]) => table)

/** Each step is harmless to repeat, and what a repeat needs to know is written first. */
export async function replaceTurns(database: Database, sources: Source[], turns: Turn[], stamp: Stamp): Promise<void> {
  const traceRows: object[] = []
  const rows: object[][] = DERIVED.map(() => [])
  for (const { source, turn } of withTurns(sources, turns)) {
    const { project, turnId, dialect } = turn
    const keptFrom = keptFromOf(source.traces)
    for (const { traceId, known, firstReceivedAt, receivedAt, imported } of source.traces) {
      const anchor = known?.anchor ?? stamp.revision
      const shared = { anchor, turnId: traceId, project, keptFrom, dialect, turnStart: turn.startTime }
      // A trace that once named a turn and now does not has no rows, and so all of its old ones go.
      const extents = DERIVED.map(([, rowsOf], index) => {
        const own = traceId === turnId ? rowsOf(turn, source, stamp) : []
        const extent = Math.max(own.length, known?.extents[index] ?? 0)
        for (let n = 0; n < extent; n++) rows[index]?.push(Object.assign({ n, gone: own[n] ? 0 : 1 }, own[n], shared))
        return extent
      })
      if (traceId === turnId && !turn.closed) stamp.noteOpen(anchor)
      const circle = source.ties.find((tie) => tie.traceId === traceId)?.circle
      traceRows.push({
        traceId,
        project,
        turnId,
        anchor,
        extents,
        circle,
        firstReceivedAt,
        receivedAt,
        imported,
        keptFrom,
      })
    }
  }
  await followMerges(database, sources)
  await database.put('traces', traceRows)
  const put = (index: number): Promise<void> => database.put(DERIVED_TABLES[index] as TableName, rows[index] ?? [])
  // The turn's own row goes last, so that a turn that is listed has its calls.
  const parts = [correctKinds(database, sources, turns), ...DERIVED.slice(1).map((_, index) => put(index + 1))]
  for (const part of await Promise.allSettled(parts)) if (part.status === 'rejected') throw part.reason
  await put(0)
}

/** What retention has spared stays spared. */
function keptFromOf(traces: StoredTrace[]): number {
  return traces.reduce(
    (latest, { receivedAt, known }) => Math.max(latest, Math.floor(receivedAt / 1000), known?.keptFrom ?? 0),
    0,
  )
}

function turnRow(turn: Turn, { traces, receivedAt, imported }: Source, { revision, recipe }: Stamp): object {
  const { modelCalls, toolCalls } = turn
  const failedTools = toolCalls.filter(({ failed }) => failed)
  const records = traces.flatMap(({ rows }) => rows)
  const distinct = (names: (string | null)[]): string[] => [...new Set(names.map((name) => name ?? ''))]
  return {
    ...turn,
    ...placesOfEnds(turn),
    ...spendingOf(turn),
    revision,
    recipe,
    receivedAt,
    imported,
    firstRevision: traces.reduce((first, { known }) => Math.min(first, known?.anchor ?? revision), revision),
    firstReceivedAt: traces.reduce((first, trace) => Math.min(first, trace.firstReceivedAt), receivedAt),
    traceIds: traces.map(({ traceId }) => traceId),
    records: records.length,
    characters: records.reduce((sum, { size }) => sum + size, 0),
    modelCalls: modelCalls.length,
    toolCalls: toolCalls.length,
    failedToolCalls: failedTools.length,
    tools: distinct(toolCalls.map(({ tool }) => tool)),
    failedTools: distinct(failedTools.map(({ tool }) => tool)),
    models: distinct(modelCalls.map(({ model }) => model)),
    failedModels: distinct(modelCalls.filter(({ failed }) => failed).map(({ model }) => model)),
    offersTools: turn.offeredTools.size > 0,
    asksForTools: modelCalls.some(({ finishReason }) => finishReason === 'tools'),
  }
}

/** A turn's cost is unknown as soon as one of its calls has no price, so the rest is summed from its calls. */
function spendingOf(turn: Turn): Record<'pricedUsd' | 'unpricedTokens' | 'uncountedCalls', number | null> {
  const tokensIn = (calls: Turn['modelCalls']): number => sumKnown(calls.map(tokensOf)) ?? 0
  const priced = turn.modelCalls.filter(({ costUsd }) => costUsd !== null)
  const uncounted = turn.modelCalls.filter((call) => !call.failed && (tokensOf(call) ?? call.costUsd) === null)
  const tokens = tokensOf(turn) ?? 0
  return {
    pricedUsd: turn.costUsd ?? sumKnown(priced.map(({ costUsd }) => costUsd)),
    unpricedTokens: turn.costUsd === null ? tokens - tokensIn(priced) : 0,
    // Where a span above the calls told their tokens, none are missing.
    uncountedCalls: tokens <= tokensIn(turn.modelCalls) ? uncounted.length : 0,
  }
}

function correctKinds(database: Database, sources: Source[], turns: Turn[]): Promise<void> {
  const corrected = correctedKinds(sources, turns).flatMap(({ trace, kinds }) =>
    trace.rows.flatMap((row, index) => {
      const kind = kinds.get(row.spanId)
      const timing = timingOf(trace.spans[index] ?? trace.spans[0])
      return kind ? { ...row, ...timing, kind, edition: row.edition + 1, keptFrom: keptFromOf([trace]) } : []
    }),
  )
  return database.put('spans', corrected)
}
