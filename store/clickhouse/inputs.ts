import type { Database } from './database.ts'
import { ofTurns } from './fragments.ts'

type Begun = { sessionId: string; input: string | null }

/** Gives each row its turn's session and the start of its input. One whose turn is not stored is left out. */
export async function withInputs<Row extends { turnId: string }>(
  database: Database,
  rows: Row[],
): Promise<(Row & Begun)[]> {
  const turns = await database.select<Begun & { turnId: string }>(
    `SELECT turn_id, session_id, leftUTF8(input, 300) AS input_ FROM internal.turns WHERE ${ofTurns()}`,
    { turnIds: rows.map(({ turnId }) => turnId) },
  )
  const byId = new Map(turns.map((turn) => [turn.turnId, turn]))
  return rows.flatMap((row) => {
    const turn = byId.get(row.turnId)
    return turn ? { ...row, ...turn } : []
  })
}
