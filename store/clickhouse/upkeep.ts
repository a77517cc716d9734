import { DAY } from '../buckets.ts'
import type { ServerUpkeep } from '../upkeep.ts'
import type { Database } from './database.ts'
import { SPARED_TURNS } from './erasure.ts'
import { ofTurns } from './fragments.ts'
import { removeTurns } from './pruning.ts'
import { readFact, saveFact } from './schema.ts'
import { TABLES, type TableName, tablesWith } from './tables.ts'

/** A row is spared by writing it again with this as `kept_from`: the year 2100, in seconds. */
const FOREVER = 4_102_444_800
const LAST_SECOND = 2 ** 32 - 1
/** Each part's time is worked out anew, which scanning must not wait for. */
const IN_BACKGROUND = 'mutations_sync = 0, alter_sync = 0'
const SECONDS_A_DAY = DAY / 1000

/** A turn's first spans can be of the day before its own, and a rescan must find them all. */
function ttlOf(table: TableName, days: number): string {
  const seconds = Math.ceil((days + (table === 'spans' ? 1 : 0)) * SECONDS_A_DAY)
  return `toDateTime(least(toUInt64(kept_from) + ${seconds}, ${LAST_SECOND}), 'UTC')`
}

export function createUpkeep(database: Database): ServerUpkeep {
  const { select, execute } = database

  /** Also what has come to a spared turn since, such as a late span or a score. */
  async function spare(): Promise<void> {
    const turns = await select<{ turnId: string; traceIds: string[] }>(
      `SELECT turn_id, trace_ids FROM internal.turns WHERE turn_id IN ${SPARED_TURNS}`,
    )
    if (turns.length === 0) return
    const chosen = { turnIds: turns.map(({ turnId }) => turnId), traceIds: turns.flatMap(({ traceIds }) => traceIds) }
    for (const table of tablesWith('kept_from')) {
      const { key, columns } = TABLES[table]
      const [names, first] = [Object.keys(columns), key[0]]
      const ofSpared =
        first === 'anchor' ? ofTurns() : first === 'trace_id' ? 'trace_id IN $traceIds' : 'turn_id IN $turnIds'
      const values = names.map(
        (name) => ({ kept_from: `toDateTime(${FOREVER})`, edition: 'edition + 1' })[name] ?? name,
      )
      await execute(
        `INSERT INTO stored.${table} (${names}) SELECT ${values} FROM internal.${table} WHERE ${ofSpared} AND kept_from < ${FOREVER}`,
        chosen,
      )
    }
  }

  async function release(before: number): Promise<number> {
    const turns = await select<{ turnId: string }>(
      `SELECT turn_id FROM internal.turns WHERE kept_from = ${FOREVER} AND received_at < $before AND turn_id NOT IN ${SPARED_TURNS}`,
      { before },
    )
    await removeTurns(
      database,
      turns.map(({ turnId }) => turnId),
    )
    return turns.length
  }

  return {
    async expireAfter(days) {
      if (days !== undefined) await spare()
      const wanted = String(days ?? '')
      if (wanted !== ((await readFact(database, 'retention')) ?? '')) {
        for (const table of tablesWith('kept_from')) {
          // REMOVE fails where there is none, as after a change that broke off.
          await execute(
            `ALTER TABLE local.${table} MODIFY TTL ${ttlOf(table, days ?? LAST_SECOND / SECONDS_A_DAY)} SETTINGS ${days === undefined ? 'materialize_ttl_after_modify = 0' : IN_BACKGROUND}`,
          )
          if (days === undefined) await execute(`ALTER TABLE local.${table} REMOVE TTL`)
        }
        await saveFact(database, 'retention', wanted)
      }
      return days === undefined ? 0 : release(Date.now() - days * DAY)
    },
    async compact() {
      for (const table of Object.keys(TABLES)) await execute(`ALTER TABLE local.${table} APPLY DELETED MASK`)
    },
  }
}
