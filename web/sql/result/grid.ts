import type { SqlResult } from '../../../api/types.ts'
import { previewOf } from './Cell.tsx'
import type { ColumnKind } from './values.ts'

export const ROW_HEIGHT = 28
export const NUMBER_WIDTH = 56

const CHARACTER_WIDTH = 7.3
const PADDING = 22
const SAMPLED_ROWS = 50
const PAGE_ROWS = 10

/** Text is sized by its first rows and may be cut. A number is never cut, since it would read as another. */
export function widthsOf({ columns, rows }: SqlResult, kinds: ColumnKind[]): number[] {
  const most = columns.length > 3 ? 48 : 80
  return columns.map((name, index) => {
    const lengths =
      kinds[index] === 'number'
        ? rows.map((row) => String(row[index]).length)
        : rows.slice(0, SAMPLED_ROWS).map((row) => lengthOf(previewOf(row[index] ?? null, kinds[index])))
    const longest = lengths.reduce((a, b) => Math.max(a, b), Math.max(lengthOf(name), 6))
    return Math.ceil(Math.min(longest, most) * CHARACTER_WIDTH + PADDING)
  })
}

/** East Asian characters and emoji take two places. */
function lengthOf(text: string): number {
  return text.replace(/[\u2e80-\u{10ffff}]/gu, '..').length
}

export interface Place {
  row: number
  column: number
}

/** Where a key leads from a cell, if it is one that moves. */
export function moved({ row, column }: Place, last: Place, key: string, toCorner: boolean): Place | undefined {
  const moves: Record<string, [number, number]> = {
    ArrowUp: [row - 1, column],
    k: [row - 1, column],
    ArrowDown: [row + 1, column],
    j: [row + 1, column],
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    PageUp: [row - PAGE_ROWS, column],
    PageDown: [row + PAGE_ROWS, column],
    Home: [toCorner ? 0 : row, 0],
    End: [toCorner ? last.row : row, last.column],
  }
  const move = toCorner && key !== 'Home' && key !== 'End' ? undefined : moves[key]
  const within = (wanted: number, most: number): number => Math.max(0, Math.min(wanted, most))
  return move && { row: within(move[0], last.row), column: within(move[1], last.column) }
}
