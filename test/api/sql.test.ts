import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { IN_MEMORY, openDuckDB } from '../../store/duckdb/open.ts'
import { VIEWS } from '../../store/duckdb/views.ts'
import { SQL_LIMITS } from '../../store/sql.ts'
import { VIEW_NOTES } from '../../store/view-notes.ts'
import { pathOf } from '../support/process.ts'
import { startTestServer } from '../support/server.ts'

let server
let views
beforeAll(async () => {
  server = await startTestServer()
  views = (await server.get('/api/sql/schema')).views
})
afterAll(() => server.close())

test('the schema has every view, with the columns and types that a query sees, and no note on a missing column', async () => {
  expect(views.map(({ name }) => name).sort()).toEqual(Object.keys(VIEWS).sort())
  for (const { name, columns } of views) {
    expect(columns).toMatchObject(
      await server.sql(`SELECT column_name AS name, column_type AS type FROM (DESCRIBE ${name})`),
    )
    expect(columns.map((column) => column.name)).toEqual(expect.arrayContaining(Object.keys(VIEW_NOTES[name].columns)))
  }
})

test('the tables in docs/sql.md are the schema', async () => {
  const tables = views.map(({ name, description, columns }) => {
    const rows = columns.map((column) => `| \`${column.name}\` | ${column.type} | ${column.description ?? ''} |\n`)
    return `### \`${name}\`\n\n${description}\n\n| Column | Type | Meaning |\n|---|---|---|\n${rows.join('')}\n`
  })
  const path = pathOf('docs/sql.md')
  const page = readFileSync(path, 'utf8')
  const [written] = /^### `.*?(?=^## )/ms.exec(page)
  await expect(page.replace(written, () => tables.join(''))).toMatchFileSnapshot(path)
})

test('a cancelled query gives up its slot', async () => {
  const telemetry = await openDuckDB(IN_MEMORY, { ...SQL_LIMITS, running: 1, timeMs: 3_600_000 })
  const caller = new AbortController()
  const endless = telemetry.sql.run('SELECT sum(hash(i)) FROM range(10000000000000) AS r(i)', caller.signal)
  const next = telemetry.sql.run('SELECT 1')
  await telemetry.sql.schema()
  caller.abort()
  await expect(endless).rejects.toThrow(/interrupt/i)
  expect((await next).rows).toEqual([[1]])
  await telemetry.close()
})
