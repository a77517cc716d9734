import { ClickHouseError } from '@clickhouse/client'
import { refuseOutcomes, tooSlow, unknownView } from '../../door/hints.ts'
import { createSlots } from '../../door/slots.ts'
import { type SqlDoor, SqlError, type SqlLimits, type SqlResult } from '../../sql.ts'
import { describeColumns } from '../../view-notes.ts'
import type { Address } from '../address.ts'
import { connectTo, type Database, querySettings, unavailable } from '../database.ts'
import { checkStatement, type Surroundings, viewsNamedIn } from './check.ts'
import { explain } from './hints.ts'
import { RESULT_FORMAT, RESULT_SETTINGS, readCapped } from './results.ts'
import { chosenViews, viewsWithout } from './scope.ts'

const MEMORY_BYTES = 2 ** 30
/** Failures that say nothing of the statement. */
const OUTAGE = /^(AUTHENTICATION_FAILED|TOO_MANY_SIMULTANEOUS|NETWORK_ERROR|ALL_CONNECTION|SOCKET_TIMEOUT|KEEPER)/
const DESCRIBE = /^\s*desc(?:ribe)?\s+(?:table\s+)?(\w+)[\s;]*$/i

const FORMATTED = `
  SELECT formatQuery($sql) AS statement, (SELECT groupArray(lower(name)) FROM system.databases) AS databases,
    (SELECT groupArray(lower(name)) FROM system.table_functions) AS table_functions`

export interface ClickHouseDoor {
  /** All share the same slots. */
  without(project?: string): SqlDoor
  close(): Promise<void>
}

/** `reader` is who the statements run as. */
export async function openSqlDoor(database: Database, reader: Address, limits: SqlLimits): Promise<ClickHouseDoor> {
  const { address } = database
  const client = connectTo(
    reader,
    { ...querySettings(address), ...RESULT_SETTINGS },
    limits.timeMs * 2,
    address.database,
  )
  const slots = createSlots(limits)
  const schema = describeColumns(
    await database.select(
      'SELECT table AS view, name, type FROM system.columns WHERE database = $name ORDER BY position',
      {
        name: address.database,
      },
    ),
  )

  const known = await database.select<{ name: string }>('SELECT lower(name) AS name_ FROM system.functions')
  const functions = new Set(known.map(({ name }) => name))

  function inOurWords(error: unknown, views: string[] = [], timeMs = limits.timeMs): never {
    if (error instanceof SqlError) throw error
    if (!(error instanceof ClickHouseError) || OUTAGE.test(error.type ?? '')) throw unavailable(address, error)
    throw error.type === 'TIMEOUT_EXCEEDED'
      ? tooSlow(timeMs)
      : explain(
          error,
          schema.filter(({ name }) => views.includes(name)),
        )
  }

  /** Gives the statement as it is to run. */
  async function check(sql: string): Promise<string> {
    if (/^[\s;]*$/.test(sql)) throw new SqlError('there is no statement', 'Try: SELECT * FROM turns LIMIT 10')
    const { statement, ...surroundings } = await database
      .selectOne<Omit<Surroundings, 'functions'> & { statement: string }>(FORMATTED, { sql })
      .catch((error: Error) => inOurWords(error.cause))
    checkStatement(statement, { ...surroundings, functions })
    return statement
  }

  /** `shadows` take the place of the views of their names. */
  async function send(statement: string, shadows: string[], timeMs: number, signal: AbortSignal): Promise<SqlResult> {
    const query = `${shadows.length > 0 ? `WITH ${shadows.join(', ')}` : ''}
      SELECT * FROM (${statement}) LIMIT ${limits.rows + 1} FORMAT ${RESULT_FORMAT}`
    const caps = {
      max_execution_time: Math.ceil(timeMs / 1000),
      max_memory_usage: String(MEMORY_BYTES),
      max_result_bytes: String(limits.bytes * 2),
      result_overflow_mode: 'break' as const,
      cancel_http_readonly_queries_on_client_close: 1 as const,
      wait_end_of_query: 1 as const,
      readonly: '1',
    }
    try {
      return await readCapped(
        (await client.exec({ query, clickhouse_settings: caps, abort_signal: signal })).stream,
        limits,
      )
    } catch (error) {
      return inOurWords(error, viewsNamedIn(statement), timeMs)
    }
  }

  function describe(name: string): SqlResult {
    const view = schema.find((one) => one.name === name)
    if (!view) throw unknownView(name)
    return {
      columns: ['column_name', 'column_type'],
      rows: view.columns.map(({ name, type }) => [name, type]),
      truncated: false,
    }
  }

  const without: ClickHouseDoor['without'] = (hidden) => ({
    dialect: 'clickhouse',
    schema: async () => schema,
    viewsIn: async (sql) => viewsNamedIn(await check(sql)),
    run: (sql, signal) =>
      slots.run({ sql, caller: 'user', timeMs: limits.timeMs, signal }, async (stop) => {
        const [, described] = DESCRIBE.exec(sql) ?? []
        if (described) return describe(described.toLowerCase())
        const statement = await check(sql)
        if (hidden === undefined) return send(statement, [], limits.timeMs, stop)
        const attempt = (isFenced: boolean): Promise<SqlResult> =>
          send(statement, viewsWithout(address, hidden, isFenced), limits.timeMs, stop)
        // The first error may be about a row that was to be left out, so only the second is told.
        return attempt(false).catch((error) =>
          error instanceof SqlError && error.reason === 'invalid' ? attempt(true) : Promise.reject(error),
        )
      }),
    runOnTurns: (sql, turnIds, caller) =>
      slots.run({ sql, caller, timeMs: limits.ruleTimeMs }, async (stop) => {
        const statement = await check(sql)
        refuseOutcomes(viewsNamedIn(statement))
        const shadows = await chosenViews(hidden === undefined ? database : database.without(hidden), turnIds)
        return send(statement, shadows, limits.ruleTimeMs, stop)
      }),
  })

  // In a cluster whose shards trust a shared secret, the views do not lend the reader their maker's rights.
  await without()
    .run("SELECT turn_id FROM turns WHERE turn_id = ''")
    .catch(async (error: Error) => {
      if (error instanceof SqlError && error.reason !== 'invalid') return
      await client.close()
      throw new Error(
        `${reader.username} cannot read the views: ${error.message}\nSee "In a cluster" in docs/scaling.md.`,
      )
    })

  return {
    without,
    close() {
      slots.stopAll()
      return client.close()
    },
  }
}
