import { useNavigate, useSearch } from '@tanstack/react-router'
import { Download, ListPlus } from 'lucide-react'
import { lazy, memo, type ReactNode, Suspense, useMemo, useState } from 'react'
import type { Run } from '../data/sql-run.ts'
import { useDialect } from '../data/sql-schema.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { EmptyState, LoadingState, Problem } from '../ui/states.tsx'
import { asRule } from './as-rule.ts'
import { downloadCsv } from './result/csv.ts'
import { ResultTable } from './result/ResultTable.tsx'
import { addressOf, type SqlSearch } from './search.ts'

const ResultChart = lazy(async () => ({ default: (await import('./result/ResultChart.tsx')).ResultChart }))

const VIEWS = [
  { value: undefined, label: 'Table' },
  { value: 'chart', label: 'Chart' },
] as const

/** Memoised, so that typing in the editor does not draw the result again. */
export const Results: (props: { run: Run }) => ReactNode = memo(({ run: { sql, result, ms } }) => {
  const { project, view, x, y, split, kind } = useSearch({ from: '/sql' })
  const navigate = useNavigate({ from: '/sql' })
  const dialect = useDialect()
  const [refusal, setRefusal] = useState<{ error: string; hint: string }>()
  const choice = useMemo(() => ({ x, y: y?.split(',').map(Number), split, kind }), [x, y, split, kind])

  const change = (changed: SqlSearch, replace: boolean): Promise<void> =>
    navigate({ search: (search: SqlSearch) => ({ ...search, ...changed }), hash: true, replace, resetScroll: false })
  function saveAsRule(): void {
    const rule = asRule(sql, result.columns, dialect)
    if ('sql' in rule) navigate({ to: '/new-rule', ...addressOf(rule.sql, { project }) })
    else setRefusal(rule)
  }
  useCommand({ label: 'Export the result as CSV', run: () => downloadCsv(result) })
  useCommand({ label: 'Save the query as a rule', forAdmins: true, run: saveAsRule })

  const rows = formatCount(result.rows.length, 'row')
  return (
    <section className="card sql-results" aria-label="Results">
      <header>
        <Segmented label="View" choices={VIEWS} value={view} onChange={(next) => change({ view: next }, false)} />
        <p className="muted" role="status">
          {result.truncated ? `First ${rows}` : rows} in {formatDuration(ms)}
        </p>
        <div className="actions">
          <Button onClick={() => downloadCsv(result)}>
            <Download size={14} />
            Export CSV
          </Button>
          <Button forAdmins onClick={saveAsRule}>
            <ListPlus size={14} />
            Save as rule
          </Button>
        </div>
      </header>
      {refusal && <Problem {...refusal} />}
      {result.truncated && (
        <p className="notice" data-tone="medium">
          The result was cut off after {rows}, and so are its chart and CSV. Filter, aggregate or select fewer columns.
        </p>
      )}
      {view === 'chart' ? (
        <Suspense fallback={<LoadingState />}>
          <ResultChart
            result={result}
            choice={choice}
            onChoose={(next) => change({ ...next, y: next.y?.join(',') }, true)}
          />
        </Suspense>
      ) : (
        <>
          <ResultTable result={result} />
          {result.rows.length === 0 && <EmptyState title="No rows match" />}
        </>
      )}
    </section>
  )
})
