import type { PlacedTie, Relatives } from '../../gathering.ts'
import type { Database } from '../database.ts'

const RELATIVES = `
  SELECT trace_id, turn_id, circle, is_over, start_time, keys, clues FROM internal.ties
  WHERE circle IN $keys OR circle IN (SELECT assumeNotNull(circle) FROM internal.traces WHERE trace_id IN $traceIds) OR circle IN (
    SELECT circle FROM (
      SELECT circle, key, floor(start_time) - least(greatest(floor(start_time), toFloat64(first)), toFloat64(last)) AS gap
      FROM (SELECT circle, start_time, arrayJoin(keys) AS key FROM internal.ties WHERE start_time BETWEEN $from AND $to) t
      JOIN (SELECT key, first, last FROM system.one ARRAY JOIN $keys AS key, $firsts AS first, $lasts AS last) w USING (key))
    QUALIFY gap = 0 OR row_number() OVER (PARTITION BY key, sign(gap) ORDER BY abs(gap)) <= $nearest)`

export async function readRelatives(database: Database, query: Relatives): Promise<PlacedTie[]> {
  // An empty list has no type to join on.
  const some = query.keys.length > 0 ? query : { ...query, keys: [''], firsts: ['0'], lasts: ['0'] }
  const rows = await database.select<Omit<PlacedTie, 'clues'> & { clues: string }>(RELATIVES, some)
  return rows.map((row) => ({ ...row, clues: JSON.parse(row.clues) }))
}
