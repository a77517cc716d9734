import type { Json, SqlResult } from '../../../api/types.ts'

export type ColumnKind = 'number' | 'time' | 'text' | 'nested'

const TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d\.\d+Z)?$/

/** The API sends a number as a string where JSON cannot hold it. */
export function isNumber(value: Json): boolean {
  if (typeof value !== 'string') return typeof value === 'number'
  return /^-?[1-9]\d{15,38}(\.\d{1,38})?$/.test(value) ? Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER : false
}

export function isIdColumn(name: string): boolean {
  return /_ids?$/i.test(name)
}

export function kindsOf({ columns, rows }: SqlResult): ColumnKind[] {
  return columns.map((name, index) => {
    const values = rows.map((row) => row[index] ?? null).filter((value) => value !== null)
    // An id in hex can happen to be all digits.
    if (values.length === 0 || (isIdColumn(name) && typeof values[0] === 'string')) return 'text'
    if (values.every((value) => isNumber(value) || isNotFinite(value))) return 'number'
    if (values.every((value) => typeof value === 'string' && TIME.test(value))) return 'time'
    return typeof values[0] === 'object' ? 'nested' : 'text'
  })
}

function isNotFinite(value: Json): boolean {
  return value === 'NaN' || value === 'Infinity' || value === '-Infinity'
}

export function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}
