import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { homedir, hostname, tmpdir } from 'node:os'
import { join } from 'node:path'
import { DuckDBInstance } from '@duckdb/node-api'
import { INVESTIGATOR } from '../../agent/own-project.ts'
import { DATABASES, MEMORY_FOLDER } from '../../cli/data-folder.ts'
import { filesHolding, storedTextsOf } from '../support/folder.ts'
import { pathOf } from '../support/process.ts'

// What a folder must pass to become a fixture.

/** It says which ClickHouse database a folder belongs to, and a folder that has its own telemetry belongs to none. */
export const LEFT_EMPTY = ['node']

/** Those whose name the source puts together. */
const PAUSES = [`${INVESTIGATOR}-pause`, 'judges-pause']

/** How the logs of each kind are named, and in which of the journal's tables they have rows. */
const LOGS = {
  chat: ["log IN (SELECT key FROM internal.documents WHERE collection = 'chats')", 'entries', 'files'],
  job: [
    `log IN (SELECT unnest(value ->> '$.jobs[*].jobId') FROM internal.documents WHERE collection = 'investigator-runs')`,
    'entries',
  ],
  dataset: ["log LIKE 'dataset-%'", 'entries', 'files'],
  experiment: ["log LIKE 'experiment-%'", 'entries', 'files'],
  replay: ["log LIKE 'replay-%'", 'entries'],
  prompt: ["log LIKE 'prompt-%'", 'files'],
}

function collectionsInSource(): string[] {
  const sources = ['agent', 'api', 'cli', 'collector', 'evals', 'rules', 'store'].flatMap((folder) =>
    readdirSync(pathOf(folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => readFileSync(pathOf(`${folder}/${name}`), 'utf8')),
  )
  const names = [...sources.join('\n').matchAll(/\bcollection(?:<.*>)?\(\s*['`](.+?)['`]/g)].map(([, name]) => name)
  return [...new Set(names.flatMap((name) => (name.endsWith('}-pause') ? PAUSES : name)))]
}

/** Gives the names of those sources, each a table with its condition, that have no row. */
async function emptyIn(path: string, sourcesOf: (tables: string[]) => string[][]): Promise<string[]> {
  const instance = await DuckDBInstance.create(path, { access_mode: 'READ_ONLY' })
  const connection = await instance.connect()
  const rows = async (sql) => (await connection.runAndReadAll(sql)).getRows()
  const empty = []
  for (const [name, source] of sourcesOf((await rows('SELECT table_name FROM duckdb_tables()')).flat()))
    if ((await rows(`FROM internal.${source} LIMIT 1`)).length === 0) empty.push(name)
  connection.closeSync()
  instance.closeSync()
  return empty
}

export async function kindsMissingFrom(data: string): Promise<string[]> {
  const everyTable = (tables) => tables.map((table) => [`the table ${table}`, table])
  const notes = existsSync(join(data, MEMORY_FOLDER)) ? readdirSync(join(data, MEMORY_FOLDER)) : []
  return [
    ...(await emptyIn(join(data, DATABASES.telemetry), everyTable)),
    ...(await emptyIn(join(data, DATABASES.replays), () => [['the spans of replays', 'spans']])),
    ...(await emptyIn(join(data, DATABASES.workspace), (tables) => [
      ...everyTable(tables),
      ...collectionsInSource()
        .filter((name) => !LEFT_EMPTY.includes(name))
        .map((name) => [`the collection ${name}`, `documents WHERE collection = '${name}'`]),
      ...Object.entries(LOGS).flatMap(([kind, [condition, ...parts]]) =>
        parts.map((table) => [`the ${table} of a ${kind}'s log`, `${table} WHERE ${condition}`]),
      ),
    ])),
    ...(notes.some((name) => !name.endsWith('.writer.md')) ? [] : ["a user's memory"]),
    ...(notes.some((name) => name.endsWith('.writer.md')) ? [] : ["the instructions of a memory's writer"]),
  ]
}

/** Rows are read as well as bytes, since payloads are compressed. */
export async function tracesOfMachineIn(data: string, answers: string): Promise<string[]> {
  const text = `${await storedTextsOf(data)}\n${answers}`
  const paths = [pathOf(''), `${tmpdir()}/`, `${homedir()}/`].filter((path) => path.length > 2)
  return [
    ...paths.filter((path) => text.includes(path) || filesHolding(data, path).length > 0),
    ...(text.split(/[^\w.-]+/).includes(hostname()) ? [hostname()] : []),
  ]
}
