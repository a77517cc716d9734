import { styleText } from 'node:util'
import type { Severity, Wasted } from '../store/finding.ts'
import { formatCount, formatDuration, formatUsd } from '../store/format.ts'

/** Text from traces must not steer the terminal, so its control characters are shown as escapes. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text
}

export function print(text = ''): void {
  process.stdout.write(`${text}\n`)
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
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

/** Columns padded to their widest cell. The first row is the heading. */
export function printTable(rows: string[][], rightAligned: boolean[] = []): void {
  const cells = rows.map((row) => row.map(printable))
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  for (const [index, row] of cells.entries()) {
    const padded = row.map((cell, column) =>
      rightAligned[column] ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0),
    )
    const line = padded.join('  ').trimEnd()
    print(index === 0 ? paint('bold', line) : line)
  }
}
