import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { atLeast } from '../charts/series.ts'
import type { Overview } from '../data/overview.ts'
import type { SessionsSearch } from '../sessions/search.ts'
import { formatCount, formatDuration, formatPercent, formatTokens, totalTokens, UNKNOWN } from '../ui/format.ts'
import type { Column } from '../ui/Table.tsx'
import { costMissing, formatCost } from './spending.ts'

export type CallRow = Overview['tools']['rows'][number]
export type ModelRow = Overview['models']['rows'][number]

/** `scope` is the project and the period, as the sessions list takes them. */
export function callColumns(by: 'tool' | 'model', scope: SessionsSearch): Column<CallRow>[] {
  const share = (row: CallRow, rate: number | null, filter: SessionsSearch, title: string): ReactNode => {
    if (rate === null) return UNKNOWN
    if (rate === 0) return <span className="muted">0%</span>
    if (!row.name) return formatPercent(rate)
    return (
      <Link to="/sessions" search={{ ...scope, [by]: row.name, ...filter }} className="link cell-link" title={title}>
        {formatPercent(rate)}
      </Link>
    )
  }
  return [
    {
      title: by === 'tool' ? 'Tool' : 'Model',
      cell: ({ name }) =>
        name ? (
          <Link to="/sessions" search={{ ...scope, [by]: name }} className="row-link call-name" title={name}>
            <bdi>{name}</bdi>
          </Link>
        ) : (
          UNKNOWN
        ),
    },
    numeric('Calls', 80, ({ calls }) => formatCount(calls)),
    numeric('Failure rate', 92, (row) =>
      share(row, row.failureRate, { failed: true }, formatCount(row.failedCalls, 'failed call')),
    ),
    numeric('p50', 76, ({ p50Ms }) => formatDuration(p50Ms)),
    numeric('p95', 76, ({ p95Ms }) => formatDuration(p95Ms)),
    numeric('Flagged turns', 108, (row) => {
      const title = `${formatCount(row.flaggedTurns)} of the ${formatCount(row.turns, 'turn')} that call it`
      return share(row, row.flaggedTurns / row.turns, { flagged: true }, title)
    }),
  ]
}

export function modelColumns(scope: SessionsSearch): Column<ModelRow>[] {
  const cost = (row: ModelRow): ReactNode =>
    row.costUsd === null ? (
      UNKNOWN
    ) : (
      <span className={costMissing(row) && 'cell-link'} title={costMissing(row) && `Leaves out ${costMissing(row)}`}>
        {formatCost(row)}
      </span>
    )
  const tokens = (row: ModelRow): string =>
    atLeast(formatTokens(row), totalTokens(row) !== null && row.uncountedCalls > 0)
  const shared: Column<ModelRow>[] = callColumns('model', scope)
  // After the name, so that the columns that both tables have line up.
  return shared.toSpliced(1, 0, numeric('Tokens', 112, tokens), numeric('Cost', 92, cost))
}

function numeric<Row>(title: string, width: number, cell: Column<Row>['cell']): Column<Row> {
  return { title, width, numeric: true, cell }
}
