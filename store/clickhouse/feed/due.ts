import type { Parameters } from '../../statement.ts'
import type { Freshness } from '../../telemetry.ts'
import type { Database } from '../database.ts'

export interface DueTurn {
  anchor: number
  turnId: string
  traceIds: string[]
  isClosing: boolean
}

/** The turns that are to be derived with no new span: open ones that have gone quiet, and those of another recipe. */
export interface Due {
  next(freshness: Freshness): Promise<DueTurn[]>
  count(freshness: Freshness): Promise<number>
  /** Those that were not derived have lost their spans to retention, and must not come again. */
  done(turns: DueTurn[], recipe: string, derivedTraces: Set<string>): void
  /** A turn with this anchor is about to be saved open. */
  noteOpen(anchor: number): void
}

interface Conditions extends Record<'isOpen' | 'isClosing' | 'isStale', string> {
  /** The rescan is over, so no turn is stale. */
  isFresh: boolean
  parameters: Parameters
}

const TURNS_AT_ONCE = 512
const COLUMNS = 'anchor, turn_id, trace_ids'
const NOWHERE = Number.MAX_SAFE_INTEGER

/** It is asked several times a second, so it remembers where such turns can be. After a start that is anywhere. */
export function createDue(database: Database): Due {
  let openSince = 0
  let rescan = { recipe: '', anchor: 0, turnId: '' }
  const lost = new Set<string>()

  function conditions({ recipe, quietBefore }: Freshness): Conditions {
    const { anchor, turnId } = rescan.recipe === recipe ? rescan : { anchor: 0, turnId: '' }
    const isOpen = 'anchor >= $openSince AND NOT closed AND turn_id NOT IN $lost'
    return {
      isOpen,
      isClosing: `${isOpen} AND received_at <= $quietBefore`,
      isStale: 'anchor >= $anchor AND (anchor, turn_id) > ($anchor, $turnId) AND recipe != $recipe',
      isFresh: anchor === NOWHERE,
      parameters: { recipe, quietBefore, anchor, turnId, openSince, lost: [...lost] },
    }
  }

  async function nextClosing(freshness: Freshness): Promise<DueTurn[]> {
    if (openSince === NOWHERE) return []
    const { isOpen, isClosing, parameters } = conditions(freshness)
    const open = await database.selectOne<{ since: number | null; quiet: number }>(
      `SELECT minOrNull(anchor) AS since, countIf(received_at <= $quietBefore) AS quiet FROM internal.turns WHERE ${isOpen}`,
      parameters,
    )
    openSince = open.since ?? NOWHERE
    if (open.quiet === 0) return []
    const sql = `SELECT ${COLUMNS}, true AS is_closing FROM internal.turns WHERE ${isClosing} ORDER BY start_time LIMIT ${TURNS_AT_ONCE}`
    return database.select(sql, parameters)
  }

  async function nextStale(freshness: Freshness): Promise<DueTurn[]> {
    const { isStale, isFresh, parameters } = conditions(freshness)
    if (isFresh) return []
    const turns = await database.select<DueTurn>(
      `SELECT ${COLUMNS}, false AS is_closing FROM stored.turns FINAL WHERE ${isStale} ORDER BY anchor, turn_id LIMIT ${TURNS_AT_ONCE}`,
      parameters,
    )
    if (turns.length === 0) rescan = { recipe: freshness.recipe, anchor: NOWHERE, turnId: '' }
    return turns
  }

  return {
    async next(freshness) {
      const closing = await nextClosing(freshness)
      return closing.length > 0 ? closing : nextStale(freshness)
    },
    async count(freshness) {
      const { isClosing, isStale, isFresh, parameters } = conditions(freshness)
      if (isFresh && openSince === NOWHERE) return 0
      const sql = `SELECT count() AS due FROM internal.turns WHERE (${isClosing}) ${isFresh ? '' : `OR (${isStale})`}`
      return (await database.selectOne<{ due: number }>(sql, parameters)).due
    },
    done(turns, recipe, derivedTraces) {
      if (rescan.recipe !== recipe) rescan = { recipe, anchor: 0, turnId: '' }
      for (const { anchor, turnId, isClosing } of turns) {
        if (!isClosing) rescan = { recipe, anchor, turnId }
        else if (!derivedTraces.has(turnId)) lost.add(turnId)
      }
    },
    noteOpen(anchor) {
      openSince = Math.min(openSince, anchor)
    },
  }
}
