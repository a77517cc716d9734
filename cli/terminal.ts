import { styleText } from 'node:util'
import type { Severity, Wasted } from '../store/finding.ts'
import { excerpt, formatCount, formatDuration, formatUsd } from '../store/format.ts'
import type { Json } from '../store/json.ts'

const MAX_CELL_LENGTH = 80

/** Text from traces must not steer the terminal, so its control characters are shown as escapes. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/** For prose and code, whose tabs and line ends `printable` would show as escapes. */
export function withPlainSpaces(text: string): string {
  return text.replaceAll('\r\n', '\n').replaceAll('\t', '  ')
}

export function paint(
  style: Parameters<typeof styleText>[0],
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { stream }) : text
}

export function print(text = ''): void {
  process.stdout.write(`${text}\n`)
}

let hasStatus = false

/** One line on a terminal's standard error, which the next replaces. An empty one only clears it. */
export function showStatus(text: string): void {
  if (text || hasStatus) process.stderr.write(`\r${text.slice(0, (process.stderr.columns || 80) - 1)}\u001b[K`)
  hasStatus = text !== ''
}

export function warn(text: string): void {
  showStatus('')
  process.stderr.write(`${printable(text)}\n`)
}

/** Prints nothing without lines. */
export function printSection(heading: string, lines: string[]): void {
  if (lines.length > 0)
    print(`\n${paint('bold', heading)}\n${lines.map((line) => `  ${printable(line)}`.trimEnd()).join('\n')}`)
}

export function formatUtc(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}

export function paintSeverity(severity: Severity): string {
  return paint(({ high: 'red', medium: 'yellow', low: 'dim' } as const)[severity], severity.padEnd(6))
}

export function describeWaste({ wastedMs, wastedTokens, wastedUsd }: Wasted): string {
  const cost = wastedUsd ? formatUsd(wastedUsd) : wastedTokens && wastedUsd === null && 'cost unknown'
  return [wastedMs && formatDuration(wastedMs), wastedTokens && formatCount(wastedTokens, 'token'), cost]
    .filter(Boolean)
    .join(', ')
}

/** Columns padded to their widest cell. */
function tableLines(rows: string[][], rightAligned: boolean[]): string[] {
  const cells = rows.map((row) => row.map(printable))
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  return cells.map((row) =>
    row
      .map((cell, column) =>
        rightAligned[column] ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0),
      )
      .join('  ')
      .trimEnd(),
  )
}

/** The first row is the heading. */
export function printTable(rows: string[][], rightAligned: boolean[] = []): void {
  for (const [index, line] of tableLines(rows, rightAligned).entries()) print(index === 0 ? paint('bold', line) : line)
}

/** A query's result as a table, with its numbers to the right. The first line is the heading. */
export function resultLines(columns: string[], rows: Json[][]): string[] {
  const numeric = columns.map((_, column) => rows.some((row) => typeof row[column] === 'number'))
  return tableLines([columns, ...rows.map((row) => row.map(toCell))], numeric)
}

export function toCell(value: Json): string {
  if (value === null) return 'NULL'
  if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toPrecision(10)))
  return excerpt(typeof value === 'string' ? value : JSON.stringify(value), MAX_CELL_LENGTH)
}
