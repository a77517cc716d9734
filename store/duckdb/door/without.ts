import type { DuckDBConnection } from '@duckdb/node-api'
import pLimit from 'p-limit'
import { stableId } from '../../ids.ts'
import type { Connect } from '../database.ts'
import { select } from '../rows.ts'
import { CREATE_VIEWS, VIEWS } from '../views.ts'

const quoted = (text: string, mark: string): string => mark + text.replaceAll(mark, mark + mark) + mark

/** Makes the connections that another `Connect` lends see less. */
export type Narrow = (lend: Connect) => Connect

/**
 * For connections on which a project does not exist. They use a catalogue in memory that has, under the name of each
 * table, a view of its other rows. So any query, ours or a user's, leaves the project out without knowing of it.
 */
export function leavingOut(project: string, connect: Connect): Narrow {
  const catalogue = `without_${stableId(project)}`
  const oneAtATime = pLimit(1)

  /** Asked each time, since a database that is reopened has lost it. The views in `main` are made last, and together. */
  const isBuilt = (connection: DuckDBConnection): Promise<unknown> =>
    connection.run(`FROM ${catalogue}.main.labels LIMIT 0`)

  async function build(connection: DuckDBConnection): Promise<void> {
    const tables = await select<{ database: string; name: string; hasProject: boolean }>(
      connection,
      `SELECT database_name AS database, table_name AS name, bool_or(column_name = 'project') AS has_project
       FROM duckdb_columns() WHERE database_name = current_database() AND schema_name = 'internal' GROUP BY ALL`,
    )
    const views = tables.map(
      ({ database, name, hasProject }) =>
        `CREATE OR REPLACE VIEW internal.${name} AS FROM ${quoted(database, '"')}.internal.${name}
         WHERE ${hasProject ? `project <> ${quoted(project, "'")}` : 'true'};`,
    )
    await connection.run(`
      ATTACH IF NOT EXISTS ':memory:' AS ${catalogue}; USE ${catalogue}; CREATE SCHEMA IF NOT EXISTS internal;
      ${views.join('\n')} ${CREATE_VIEWS}`)
  }

  return (lend) => async (work) => {
    await connect(isBuilt).catch(() => oneAtATime(() => connect(isBuilt).catch(() => connect(build))))
    return lend(async (connection) => {
      await connection.run(`USE ${catalogue}`)
      return work(connection)
    })
  }
}

/**
 * DuckDB may try a query's conditions on a row before it leaves that row out, and an error can quote the row. Behind a
 * limit it cannot, but neither can it skip any part of a table.
 */
export async function fenceViews(connection: DuckDBConnection): Promise<void> {
  for (const [name, query] of Object.entries(VIEWS))
    await connection.run(`CREATE TEMP VIEW ${name} AS FROM (${query}) LIMIT ${Number.MAX_SAFE_INTEGER}`)
}
