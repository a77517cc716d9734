import Papa from 'papaparse'
import type { Json, SqlResult } from '../../../api/types.ts'
import { asText, isNumber } from './values.ts'

/** Papa Parse's own pattern misses text of several lines, leading spaces, and the full-width signs. */
const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/

function toCell(value: Json): Json {
  if (value === null) return null
  if (isNumber(value)) return value
  const text = asText(value)
  return FORMULA.test(text) ? `'${text}` : text
}

/** Text is always quoted: that tells empty text from NULL, and keeps it whole where Excel splits at semicolons. */
function toCsv({ columns, rows }: SqlResult): string {
  const quotes = (cell: Json): boolean => !isNumber(cell)
  // Without the byte order mark, Excel reads UTF-8 as the local code page.
  return `${Papa.BYTE_ORDER_MARK}${Papa.unparse(
    [columns, ...rows].map((row) => row.map(toCell)),
    { quotes },
  )}\r\n`
}

export function downloadCsv(result: SqlResult): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([toCsv(result)], { type: 'text/csv;charset=utf-8' }))
  link.download = `tracehound-${new Date().toISOString().slice(0, 19).replaceAll(':', '-')}.csv`
  link.click()
  // Some browsers read the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}
