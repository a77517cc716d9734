import './chart.css'
import { type ReactNode, useMemo } from 'react'
import type { SqlResult } from '../../../api/types.ts'
import { Chart } from '../../charts/Chart.tsx'
import { EmptyState } from '../../ui/states.tsx'
import { ChartControls } from './ChartControls.tsx'
import { chartData, type Point, uniqueNames } from './chart-data.ts'
import { type ChartChoice, planChart } from './chart-plan.ts'
import { kindsOf } from './values.ts'

interface ResultChartProps {
  result: SqlResult
  choice?: ChartChoice
  height?: number
  /** Without it there are no controls. */
  onChoose?(choice: ChartChoice): void
}

const NO_CHOICE: ChartChoice = {}

/** It brings the chart library, so import it lazily. */
export function ResultChart({ result, choice = NO_CHOICE, height = 280, onChoose }: ResultChartProps): ReactNode {
  const kinds = useMemo(() => kindsOf(result), [result])
  const plan = useMemo(() => planChart(result, kinds, choice), [result, kinds, choice])
  if (typeof plan === 'string') return <NoChart reason={plan} />

  const names = uniqueNames(result.columns)
  const isTime = kinds[plan.x] === 'time'
  const data = chartData(result, plan, isTime)
  return (
    <div className="result-chart">
      {onChoose && (
        <ChartControls
          names={names}
          kinds={kinds}
          plan={plan}
          onChange={(change) => onChoose({ ...choice, ...change })}
        />
      )}
      {typeof data === 'string' ? (
        <NoChart reason={data} />
      ) : (
        <>
          <Chart<Point>
            label={`${plan.y.map((place) => names[place]).join(', ')} by ${names[plan.x]}`}
            kind={plan.kind}
            points={data.points}
            x={isTime ? { time: ({ x }) => asLocalTime(x) } : { category: ({ x }) => x }}
            series={data.series.map((label) => ({ label, value: ({ values }) => values.get(label) ?? null }))}
            height={height}
          />
          {data.notes.length > 0 && <p className="muted">{data.notes.join(' ')}</p>}
        </>
      )}
    </div>
  )
}

/** The chart labels in local time, and must read as the table does: a day in UTC is not the evening before. */
function asLocalTime(time: string): number {
  return Date.parse(time.endsWith('Z') ? time.slice(0, -1) : `${time}T00:00`)
}

function NoChart({ reason }: { reason: string }): ReactNode {
  return (
    <EmptyState title="This cannot be charted">
      <p>{reason}</p>
    </EmptyState>
  )
}
