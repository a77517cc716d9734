import { lazy, memo, type ReactNode, Suspense, useMemo } from 'react'
import { BarList } from '../charts/BarList.tsx'
import { type ChartChoice, labelOf, NO_SPLIT } from '../sql/result/chart-plan.ts'
import { ResultTable } from '../sql/result/ResultTable.tsx'
import { kindsOf } from '../sql/result/values.ts'
import { formatCount } from '../ui/format.ts'
import { LoadingState } from '../ui/states.tsx'
import type { View } from './exchanges.ts'

const ResultChart = lazy(async () => ({ default: (await import('../sql/result/ResultChart.tsx')).ResultChart }))

type ChartView = Extract<View, { type: 'chart' }>

const MAX_LISTED_BARS = 25

export function TableCard({ table }: { table: Pick<View, 'columns' | 'rows' | 'rowCount'> }): ReactNode {
  const { columns, rows, rowCount } = table
  const result = useMemo(() => ({ columns, rows, truncated: false }), [columns, rows])
  return (
    <div className="card chat-table">
      <ResultTable result={result} />
      {rowCount === 0 && <p>No rows</p>}
      {rows.length < rowCount && <p>{`The first ${formatCount(rows.length)} of ${formatCount(rowCount, 'row')}`}</p>}
    </div>
  )
}

/** Memoised, so that each word of a draft does not draw it again. */
export const ChartCard = memo(function ChartCard({ view }: { view: ChartView }): ReactNode {
  const { title, columns, rows, kind, x, y, splitBy } = view
  const choice: ChartChoice = {
    x: columns.indexOf(x),
    y: y.map((name) => columns.indexOf(name)),
    split: splitBy === null ? NO_SPLIT : columns.indexOf(splitBy),
    kind: kind === 'line' ? 'lines' : 'bars',
  }
  const bars = namedBars(view)
  return (
    <section className="card chat-chart">
      <h4 dir="auto">{title}</h4>
      {bars ? (
        <div className="chat-bars">
          <p className="muted">{y[0]}</p>
          <BarList bars={bars} />
        </div>
      ) : (
        <div className="chat-plot">
          <Suspense fallback={<LoadingState />}>
            <ResultChart result={{ columns, rows, truncated: false }} choice={choice} height={180} />
          </Suspense>
        </div>
      )}
    </section>
  )
})

/** For a bar chart of one series across a few names. */
function namedBars({
  columns,
  rows,
  kind,
  x,
  y,
  splitBy,
}: ChartView): { label: string; value: number | null }[] | null {
  const [names, values] = [columns.indexOf(x), columns.indexOf(y[0] ?? '')]
  if (kind !== 'bar' || y.length > 1 || splitBy !== null || rows.length > MAX_LISTED_BARS) return null
  if (kindsOf({ columns, rows, truncated: false })[names] !== 'text') return null
  const bars = rows.map((row) => ({
    label: labelOf(row[names]),
    value: row[values] === null ? null : Number(row[values]),
  }))
  return bars.some(({ value }) => value !== null && value < 0) ? null : bars
}
