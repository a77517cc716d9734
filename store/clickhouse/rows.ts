import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { camelCase } from '../statement.ts'
import { TABLES, type TableName } from './tables.ts'

// Between objects and rows: `turnId` is the column `turn_id`.

type Row = Record<string, unknown>

export const ROW_FORMAT = 'JSONCompactEachRowWithNames'
const MAX_INTEGER = 2 ** 62
const CHUNK_CHARACTERS = 1_000_000

/** ClickHouse refuses half a surrogate pair, and a fraction in a whole number's place. */
function encoderOf(type: string): (value: never) => unknown {
  if (/^Array.*String/.test(type)) return (texts: string[]) => texts.map((text) => text.toWellFormed())
  if (type.includes('String')) return (text: string) => text.toWellFormed()
  if (type === 'UInt64') return String
  if (/^(Nullable\()?Int/.test(type)) return (number: number) => Math.min(Math.round(number), MAX_INTEGER)
  return (value) => value
}

/** As lines of JSON, each with all of the table's columns. `defaults` stand in for what a row lacks. */
export function encodeRows(table: TableName, rows: object[], defaults: Row): Buffer[] {
  const columns = Object.entries(TABLES[table].columns).map(([name, type]) => ({
    key: camelCase(name),
    encode: encoderOf(type),
  }))
  const chunks: Buffer[] = []
  let text = ''
  for (const row of rows as Row[]) {
    const values = columns.map(({ key, encode }) => {
      const value = row[key] ?? defaults[key] ?? null
      return value === null ? null : encode(value as never)
    })
    text += `${JSON.stringify(values)}\n`
    if (text.length < CHUNK_CHARACTERS) continue
    chunks.push(Buffer.from(text))
    text = ''
  }
  return [...chunks, Buffer.from(text)]
}

export async function decodeRows<Result>(input: Readable): Promise<Result[]> {
  const rows: Row[] = []
  let keys: string[] | undefined
  for await (const line of createInterface({ input })) {
    const values = JSON.parse(line)
    if (!keys) {
      keys = (values as string[]).map((name) => camelCase(name.replace(/^\w+\.|_$/g, '')))
      continue
    }
    const row: Row = {}
    for (let index = 0; index < keys.length; index++) row[keys[index] as string] = values[index]
    rows.push(row)
  }
  return rows as Result[]
}
