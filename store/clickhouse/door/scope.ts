import type { Address } from '../address.ts'
import type { Database } from '../database.ts'
import { ofTurns } from '../fragments.ts'
import { literal } from '../statements.ts'
import { type Chosen, RULE_VIEWS, ruleView, VIEWS } from '../views.ts'

// Each gives definitions for a WITH, one for every view, so that a statement within it reaches none of the real ones.

/** ClickHouse may try a query's conditions on a row before it leaves that row out, but not across a limit. */
const FENCE = `LIMIT ${Number.MAX_SAFE_INTEGER}`

/** An error can quote a row. Behind the fence it cannot be a hidden one, but neither is any part of a table skipped. */
export function viewsWithout({ database }: Address, project: string, isFenced: boolean): string[] {
  return Object.keys(VIEWS).map(
    (name) =>
      `${name} AS (SELECT * FROM ${database}.${name} WHERE project != ${literal(project)} ${isFenced ? FENCE : ''})`,
  )
}

const CHOSEN = `
  SELECT groupArray(turn_id) AS turns, groupUniqArray(anchor) AS anchors, groupArrayArray(trace_ids) AS traces,
    groupUniqArray(session_id) AS sessions, intDiv(min(first_received_at), 1000) AS since
  FROM internal.turns WHERE ${ofTurns()}`

/** For rules: views with only these turns, and none of those that hold a verdict. */
export async function chosenViews(database: Database, turnIds: string[]): Promise<string[]> {
  const chosen = await database.selectOne<Chosen>(CHOSEN, { turnIds })
  return Object.keys(VIEWS).map((name) =>
    name in RULE_VIEWS
      ? `${name} AS (SELECT * FROM ${ruleView(database.address, name, chosen)} ${FENCE})`
      : `${name} AS (SELECT 1 WHERE false)`,
  )
}
