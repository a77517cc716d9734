import type { ChatEvent } from '../../api/types.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { printable, resultLines, toCell } from '../terminal.ts'

type View = NonNullable<Extract<ChatEvent, { type: 'tool_done' }>['view']>

const MAX_ROWS = 10
const MAX_BARS = 40
const BAR_WIDTH = 30

export function viewLines(view: View): string[] {
  if (view.type === 'chart') return chartLines(view)
  const shown = view.rows.slice(0, MAX_ROWS)
  const total = formatCount(view.rowCount, 'row')
  return [
    ...resultLines(view.columns, shown),
    shown.length < view.rowCount ? `(${shown.length} of ${total})` : `(${total})`,
  ]
}

function chartLines({ title, columns, rows, x, y, splitBy }: Extract<View, { type: 'chart' }>): string[] {
  const bars = rows.flatMap((row) => {
    const cell = (name: string): string => toCell(row[columns.indexOf(name)] ?? null)
    return y.map((name) => ({
      label: printable(
        excerpt([cell(x), splitBy && cell(splitBy), y.length > 1 && name].filter(Boolean).join(' · '), 50),
      ),
      size: Math.abs(Number(row[columns.indexOf(name)])) || 0,
      value: cell(name),
    }))
  })
  const shown = bars.slice(0, MAX_BARS)
  const largest = Math.max(...shown.map(({ size }) => size)) || 1
  const width = Math.max(...shown.map(({ label }) => label.length))
  return [
    excerpt(title, 200),
    ...shown.map(({ label, size, value }) => {
      const bar = (value.startsWith('-') ? '░' : '█').repeat(Math.ceil((size / largest) * BAR_WIDTH))
      return `${label.padEnd(width)}  ${bar}${bar && ' '}${value}`
    }),
    ...(shown.length < bars.length ? [`(${shown.length} of ${formatCount(bars.length, 'value')})`] : []),
  ]
}
