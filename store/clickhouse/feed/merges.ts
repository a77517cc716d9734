import { mergesOf, movedTurns, RECORD_KEYS } from '../../deriving.ts'
import { camelCase } from '../../statement.ts'
import type { Database } from '../database.ts'
import { TABLES, type TableName } from '../tables.ts'
import type { Source } from './derived.ts'

type Record = { turnId: string; [column: string]: unknown }

/**
 * A late trace can make a turn part of another. What people and models said of it moves along, unless they said the
 * same of the other.
 */
export async function followMerges(database: Database, sources: Source[]): Promise<void> {
  const into = new Map(mergesOf(sources).map((merge) => [merge.from, merge.into]))
  if (into.size === 0) return
  const turnIds = [...new Set([...into].flat())]
  const moves = Object.entries(RECORD_KEYS).map(async ([table, key]) => {
    const isRecord = table === 'findings' ? 'model IS NOT NULL' : 'true'
    const records = await database.select<Record>(
      `SELECT * EXCEPT (edition, kept_from) FROM internal.${table} WHERE turn_id IN $turnIds AND ${isRecord} ORDER BY turn_id`,
      { turnIds },
    )
    const nameOf = (record: Record): string =>
      JSON.stringify([record.turnId, ...key.map((column) => record[camelCase(column)])])
    const taken = new Set(records.map(nameOf))
    const rows = records.flatMap((record) => {
      const moved = { ...record, turnId: into.get(record.turnId) ?? record.turnId }
      if (taken.has(nameOf(moved))) return []
      taken.add(nameOf(moved))
      return TABLES[table as TableName].key.includes('turn_id') ? [moved, { ...record, gone: 1 }] : [moved]
    })
    await database.put(table as TableName, rows)
  })
  await Promise.all(moves)
}

/** A finding's id comes from its turn's. After a merge a mark goes to the finding of the same rule on the same spans. */
export async function followMarks(database: Database, sources: Source[]): Promise<void> {
  const turnIds = movedTurns(sources)
  if (turnIds.length === 0) return
  const found = '(SELECT * FROM internal.findings WHERE turn_id IN $turnIds)'
  const marks = await database.select<{ heir: string }>(
    `SELECT * EXCEPT (edition, heir_spans) FROM (
       SELECT * FROM internal.marks WHERE turn_id IN $turnIds AND finding_id NOT IN (SELECT finding_id FROM ${found})) m
     JOIN (
       SELECT turn_id, rule, finding_id AS heir, span_ids AS heir_spans FROM ${found}
       WHERE finding_id NOT IN (SELECT finding_id FROM internal.marks)) f USING (turn_id, rule)
     WHERE hasAny(span_ids, heir_spans) LIMIT 1 BY heir`,
    { turnIds },
  )
  await database.put(
    'marks',
    marks.flatMap((mark) => [
      { ...mark, findingId: mark.heir },
      { ...mark, gone: 1 },
    ]),
  )
}
