import { excerpt } from '../../store/format.ts'
import type { Json } from '../../store/json.ts'
import { SqlError, type SqlResult } from '../../store/sql.ts'

export interface Match {
  turnId: string
  spanIds: string[]
  message: string
  groupBy: string[]
}

export interface QueryOutcome {
  matches: Match[]
  /** The turns that could not be checked, and the first reason. */
  failed: number
  error: SqlError | undefined
}

/** Runs the rule's SQL with the views narrowed to these turns. */
export type RunOnTurns = (turnIds: string[]) => Promise<SqlResult>

const COLUMNS = ['turn_id', 'span_ids', 'message', 'group_by']
/** Bounds the search for the turns that a rule fails on. */
const SEARCH_MS = 3000

/** One odd value can fail a whole query, so a batch that fails is halved until the turns at fault stand alone. */
export async function queryTurns(run: RunOnTurns, turnIds: string[]): Promise<QueryOutcome> {
  const outcome: QueryOutcome = { matches: [], failed: 0, error: undefined }
  const parts = [turnIds]
  const deadline = Date.now() + SEARCH_MS
  for (const part of parts) {
    let result = await attempt(run, part)
    // The limit is in wall time, so once may be the fault of a busy machine.
    if (result instanceof SqlError && result.reason === 'timeout') result = await attempt(run, part)
    if (!(result instanceof SqlError)) {
      outcome.matches.push(...result)
      continue
    }
    const hopeless = result.reason !== 'invalid' || (part === turnIds && (await attempt(run, [])) instanceof SqlError)
    if (hopeless) return { matches: [], failed: turnIds.length, error: result }
    if (part.length > 1 && Date.now() < deadline) {
      parts.push(part.slice(0, part.length / 2), part.slice(part.length / 2))
    } else {
      outcome.failed += part.length
      outcome.error ??= result
    }
  }
  return outcome
}

async function attempt(run: RunOnTurns, turnIds: string[]): Promise<Match[] | SqlError> {
  try {
    const chosen = new Set(turnIds)
    return toMatches(await run(turnIds)).filter((match) => chosen.has(match.turnId))
  } catch (error) {
    if (error instanceof SqlError) return error
    throw error
  }
}

function toMatches({ columns, rows, truncated }: SqlResult): Match[] {
  const places = COLUMNS.map((name) => columns.findIndex((column) => column.toLowerCase() === name))
  const missing = COLUMNS.filter((_, index) => places[index] === -1)
  if (missing.length > 0) {
    throw new SqlError(
      `the rule returns no ${missing.map((name) => `\`${name}\``).join(' or ')}`,
      "A rule returns turn_id, span_ids, message and group_by, as in: SELECT turn_id, [span_id] AS span_ids, 'what happened' AS message, tool AS group_by FROM tool_calls",
    )
  }
  if (truncated)
    throw new SqlError('the rule returns too much', 'Return one row for each finding, with a short message.')
  return rows.map((row) => {
    const [turnId, spanIds, message, groupBy] = places.map((place) => textsIn(row[place] ?? null))
    return {
      turnId: turnId?.[0] ?? '',
      spanIds: spanIds ?? [],
      message: excerpt(message?.join(' ') ?? '', 500),
      groupBy: groupBy ?? [],
    }
  })
}

/** A column may be one value or a list. */
function textsIn(value: Json): string[] {
  return [value].flat().flatMap((item) => (item === null ? [] : typeof item === 'string' ? item : JSON.stringify(item)))
}
