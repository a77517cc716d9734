import type { Readable } from 'node:stream'
import type { ClickHouseSettings } from '@clickhouse/client'
import { rowTooLarge } from '../../door/hints.ts'
import type { Json } from '../../json.ts'
import type { SqlLimits, SqlResult } from '../../sql.ts'

export const RESULT_FORMAT = 'JSONCompactEachRowWithNamesAndTypes'

export const RESULT_SETTINGS: ClickHouseSettings = {
  date_time_output_format: 'iso',
  // The latest of no turns is unknown, and not 1970.
  aggregate_functions_null_for_empty: 1,
  output_format_json_quote_denormals: 1,
  // Whether an integer must stay text depends on its value, not its type.
  output_format_json_quote_64bit_integers: 1,
}

const LINE_END = 10

/** Stops reading at the caps, so that no more than those is ever held. */
export async function readCapped(stream: Readable, limits: SqlLimits): Promise<SqlResult> {
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of stream) {
    chunks.push(chunk)
    bytes += chunk.length
    if (bytes > limits.bytes) break
  }
  const body = Buffer.concat(chunks).subarray(0, limits.bytes)
  const lines = body
    .subarray(0, body.lastIndexOf(LINE_END) + 1)
    .toString()
    .split('\n')
    .slice(0, -1)
  const [columns = [], types = [], ...rows] = lines.map((line) => JSON.parse(line))
  if (bytes > limits.bytes && rows.length === 0) throw rowTooLarge(limits)
  const readers = (types as string[]).map(readerOf)
  return {
    columns,
    rows: (rows as Json[][])
      .slice(0, limits.rows)
      .map((row) => row.map((value, index) => readers[index]?.(value) ?? null)),
    truncated: bytes > limits.bytes || rows.length > limits.rows,
  }
}

/** The types between a type's brackets. */
function argumentsOf(type: string): string[] {
  const parts = ['']
  let depth = 0
  for (const [piece] of type.slice(type.indexOf('(') + 1, -1).matchAll(/'(?:[^'\\]|\\.)*'|`[^`]*`|./gs)) {
    depth += Number(piece === '(') - Number(piece === ')')
    if (piece === ',' && depth === 0) parts.push('')
    else parts[parts.length - 1] += piece
  }
  return parts.map((part) => part.trim().replace(/^(`[^`]*`|\w+) /, ''))
}

/** Gives values as the same query would in DuckDB. */
function readerOf(type: string): (value: Json) => Json {
  const [name = ''] = type.split('(')
  if (/^U?Int(64|128|256)$|^Interval/.test(name))
    return (value) => (value !== null && Number.isSafeInteger(Number(value)) ? Number(value) : value)
  if (name.startsWith('DateTime')) return (value) => (typeof value === 'string' ? new Date(value).toISOString() : value)
  if (!['Nullable', 'LowCardinality', 'Array', 'Map', 'Tuple'].includes(name)) return (value) => value
  const inner = argumentsOf(type).map(readerOf)
  const read = (value: Json, index: number): Json => inner[name === 'Tuple' ? index : inner.length - 1]?.(value) ?? null
  if (name === 'Nullable' || name === 'LowCardinality') return (value) => (value === null ? null : read(value, 0))
  return (value) =>
    Array.isArray(value)
      ? value.map(read)
      : Object.fromEntries(Object.entries(value ?? {}).map(([key, item], index) => [key, read(item, index)]))
}
