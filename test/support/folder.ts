import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { VIEWS } from '../../store/duckdb/views.ts'

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => statSync(join(folder, name)).isFile())

export const filesHolding = (folder: string, marker: string) =>
  filesIn(folder).filter((name) => readFileSync(join(folder, name)).includes(marker))

export const bytesIn = (folder: string) =>
  filesIn(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)

export const digestsOf = (folder: string) =>
  Object.fromEntries(
    filesIn(folder).map((name) => [
      name,
      createHash('md5')
        .update(readFileSync(join(folder, name)))
        .digest('hex'),
    ]),
  )

/** The rows of every view, and the lists that the pages show. */
export async function everythingIn(server) {
  const seen = {}
  for (const view of Object.keys(VIEWS))
    seen[view] = (await server.sql(`FROM ${view}`)).map((row) => JSON.stringify(row)).sort()
  const range = 'from=2026-11-30&to=2026-12-02'
  for (const path of ['/api/projects', '/api/sessions', '/api/issues', `/api/overview?${range}`]) {
    const { status, body } = await server.request('GET', path)
    if (status !== 200) throw new Error(`${path}: ${body.error}`)
    // A list's snapshot has the time in it.
    seen[path] = path === '/api/sessions' ? { ...body, snapshot: null } : body
  }
  return seen
}

/** Every row of every table. It opens the files a second time, which only their own process can. */
export async function storedTextsOf(folder: string) {
  let text = ''
  for (const name of filesIn(folder).filter((one) => one.endsWith('.duckdb'))) {
    const instance = await DuckDBInstance.create(join(folder, name), { access_mode: 'READ_ONLY' })
    const connection = await instance.connect()
    const rows = async (sql) => (await connection.runAndReadAll(sql)).getRows()
    for (const [table] of await rows('SELECT table_name FROM duckdb_tables()'))
      text += await rows(`FROM internal.${table}`)
    connection.closeSync()
    instance.closeSync()
  }
  return text
}
