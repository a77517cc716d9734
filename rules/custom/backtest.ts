import { groupBy } from '../../store/group.ts'
import type { SqlDoor } from '../../store/sql.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { type Match, queryTurns } from './query.ts'

export interface Backtest {
  turnsChecked: number
  turnsMatched: number
  /** The issues that it would raise, the largest first. */
  issues: { groupBy: string[]; turns: number }[]
  examples: Match[]
  /** Set when it failed on some of the turns. */
  failure: { turns: number; error: string; hint: string } | null
}

const BATCH_TURNS = 1000
const MAX_SHOWN = 20

/** Runs a rule's SQL on the latest stored turns, as the engine would, and saves nothing. Throws if it cannot run at all. */
export async function backtest(
  { history, sql: door }: Pick<Telemetry, 'history' | 'sql'>,
  { sql, turns, project }: { sql: string; turns: number; project?: string | undefined },
): Promise<Backtest> {
  const turnIds = await history.latestTurns(turns, project)
  const { matches, failure } = await matchesIn(door, sql, turnIds)
  const countTurns = (some: Match[]): number => new Set(some.map((match) => match.turnId)).size
  const issues = [...groupBy(matches, (match) => JSON.stringify(match.groupBy)).values()]
    .map((same) => ({ groupBy: same[0].groupBy, turns: countTurns(same) }))
    .sort((a, b) => b.turns - a.turns)
  return {
    turnsChecked: turnIds.length - (failure?.turns ?? 0),
    turnsMatched: countTurns(matches),
    issues,
    examples: matches.slice(0, MAX_SHOWN),
    failure,
  }
}

export async function matchesIn(
  door: SqlDoor,
  sql: string,
  turnIds: string[],
): Promise<{ matches: Match[]; failure: Backtest['failure'] }> {
  let matches: Match[] = []
  let failure: Backtest['failure'] = null
  // With no turns it runs once all the same, to find mistakes in the SQL.
  for (let start = 0; start === 0 || start < turnIds.length; start += BATCH_TURNS) {
    const batch = turnIds.slice(start, start + BATCH_TURNS)
    const { error, failed, matches: found } = await queryTurns((ids) => door.runOnTurns(sql, ids, 'user'), batch)
    if (error && failed === batch.length && start === 0) throw error
    if (error) failure = { turns: failed + (failure ? failure.turns : 0), error: error.message, hint: error.hint }
    matches = matches.concat(found)
  }
  return { matches, failure }
}

/** Those of these turns that a query's column `turn_id` names. It sees what a rule would. */
export async function turnsMatching(door: SqlDoor, sql: string, turnIds: string[]): Promise<string[]> {
  const asRule = `SELECT DISTINCT turn_id, NULL AS span_ids, NULL AS message, NULL AS group_by FROM (${sql.replace(/[\s;]+$/, '')}\n)`
  return (await matchesIn(door, asRule, turnIds)).matches.map(({ turnId }) => turnId)
}
