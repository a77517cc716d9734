import { Readable } from 'node:stream'
import {
  type ClickHouseClient,
  ClickHouseError,
  ClickHouseLogLevel,
  type ClickHouseSettings,
  createClient,
} from '@clickhouse/client'
import { StoreUnavailableError, UnstorableError } from '../failures.ts'
import type { Parameters } from '../statement.ts'
import { type Address, describeAddress } from './address.ts'
import { decodeRows, encodeRows, ROW_FORMAT } from './rows.ts'
import { complete } from './statements.ts'
import { TABLES, type TableName } from './tables.ts'

/** Statements are as `complete` takes them. */
export interface Database {
  address: Address
  /** The column `turn_id` becomes `turnId`. An alias can end in `_`, so that it does not hide a column. */
  select<Row>(sql: string, parameters?: Parameters): Promise<Row[]>
  /** For statements that always give a row, such as aggregates. */
  selectOne<Row>(sql: string, parameters?: Parameters): Promise<Row>
  /** For a statement that names its FORMAT. */
  download(sql: string, parameters?: Parameters): Promise<Readable>
  execute(sql: string, parameters?: Parameters): Promise<void>
  /** Adds rows, or replaces those with the same key. Properties that have no column are ignored. */
  put(table: TableName, rows: object[]): Promise<void>
  /** Microseconds since 1970, and never the same twice. It gives the first of `count` in a row. */
  tick(count?: number): number
  /** Makes later ticks come after this one, even if the clock was set back. */
  tickPast(tick: number): void
  without(project: string): Database
  close(): Promise<void>
}

/** What the meaning of a query depends on, whatever the server's own settings are. */
export function querySettings({ cluster }: Address): ClickHouseSettings {
  return {
    join_use_nulls: 1,
    implicit_select: 0,
    session_timezone: 'UTC',
    // A row's editions can lie in different days.
    do_not_merge_across_partitions_select_final: 0,
    use_skip_indexes_if_final_exact_mode: 1,
    max_query_size: '268435456',
    max_ast_elements: '10000000',
    max_expanded_ast_elements: '10000000',
    // Everyone uses a shard's first live replica, so that what was written is there to be read.
    ...(cluster && { distributed_product_mode: 'global', load_balancing: 'in_order', prefer_localhost_replica: 0 }),
  }
}

function ownSettings(address: Address): ClickHouseSettings {
  return {
    ...querySettings(address),
    joined_subquery_requires_alias: 0,
    output_format_json_quote_64bit_integers: 0,
    input_format_null_as_default: 1,
    input_format_parallel_parsing: 0,
    // Requests are batched already, and an answer must mean that the rows are stored.
    async_insert: 0,
    max_partitions_per_insert_block: '0',
    mutations_sync: '2',
    ...(address.cluster && {
      distributed_foreground_insert: 1,
      insert_quorum: 'auto',
      distributed_ddl_output_mode: 'throw_only_active' as 'throw',
    }),
  }
}

const OF_A_VALUE = /^(CANNOT_PARSE_|INCORRECT_DATA|TYPE_MISMATCH|VALUE_IS_OUT_OF_RANGE)/

export function connectTo(
  { url, username, password }: Address,
  settings: ClickHouseSettings,
  timeoutMs: number,
  database = 'default',
): ClickHouseClient {
  return createClient({
    url,
    database,
    username,
    password,
    application: 'tracehound',
    request_timeout: timeoutMs,
    max_open_connections: 32,
    clickhouse_settings: settings,
    log: { level: ClickHouseLogLevel.OFF },
  })
}

export function unavailable(address: Address, cause: unknown): StoreUnavailableError {
  // A refused connection to a name with several addresses has only a code.
  const { message, code } = cause as NodeJS.ErrnoException
  return new StoreUnavailableError(`ClickHouse at ${describeAddress(address)}: ${message || code}`, { cause })
}

/** It connects only when it is used, and so needs no mending after an outage. */
export function openDatabase(address: Address, timeoutMs: number): Database {
  const client = connectTo(address, ownSettings(address), timeoutMs)
  let lastTick = 0
  const fail = (cause: unknown): never => {
    throw unavailable(address, cause)
  }

  function tick(count = 1): number {
    const first = Math.max(lastTick + 1, Date.now() * 1000)
    lastTick = first + count - 1
    return first
  }

  async function put(table: TableName, rows: object[]): Promise<void> {
    if (rows.length === 0) return
    const columns = Object.keys(TABLES[table].columns).join()
    const body = encodeRows(table, rows, { edition: tick(), keptFrom: Math.floor(Date.now() / 1000) })
    const query = complete(`INSERT INTO stored.${table} (${columns}) FORMAT JSONCompactEachRow`, {}, address)
    try {
      await (await client.exec({ query, values: Readable.from(body, { objectMode: false }) })).stream.toArray()
    } catch (error) {
      if (error instanceof ClickHouseError && OF_A_VALUE.test(error.type ?? ''))
        throw new UnstorableError(error.message)
      fail(error)
    }
  }

  function seeing(hidden?: string): Database {
    const download: Database['download'] = async (sql, parameters = {}) => {
      const query = complete(sql, parameters, address, hidden)
      // Otherwise an error could come in the middle of the rows.
      return (await client.exec({ query, clickhouse_settings: { wait_end_of_query: 1 } }).catch(fail)).stream
    }
    async function select<Row>(sql: string, parameters?: Parameters): Promise<Row[]> {
      const stream = await download(`${sql} FORMAT ${ROW_FORMAT}`, parameters)
      return decodeRows<Row>(stream).catch(fail)
    }
    return {
      address,
      select,
      download,
      put,
      tick,
      async selectOne<Row>(sql: string, parameters?: Parameters): Promise<Row> {
        const [row] = await select<Row>(sql, parameters)
        if (!row) throw new Error(`No row from: ${sql}`)
        return row
      },
      async execute(sql, parameters) {
        await (await download(sql, parameters)).toArray().catch(fail)
      },
      tickPast(past) {
        lastTick = Math.max(lastTick, past)
      },
      without: seeing,
      close: () => client.close(),
    }
  }
  return seeing()
}
