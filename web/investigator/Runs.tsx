import { Link, Navigate, useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { RUNS_PER_PAGE, type RunSummary, useRuns } from '../data/investigator.ts'
import { StateBadge } from '../run/StateBadge.tsx'
import { foundPhrase, TRIGGERS } from '../run/words.ts'
import { usePageSearch } from '../search.ts'
import { excerpt, formatCount, formatUsd, NOTHING } from '../ui/format.ts'
import { Pager } from '../ui/Pager.tsx'
import { Section } from '../ui/Section.tsx'
import { Loaded } from '../ui/states.tsx'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'

const COLUMNS: Column<RunSummary>[] = [
  { title: 'Run', cell: (run) => <RunCell run={run} /> },
  { title: 'Trigger', width: 100, cell: ({ trigger }) => TRIGGERS[trigger] },
  {
    title: 'Read',
    width: 88,
    numeric: true,
    cell: ({ counts }) => (counts.turnsRead ? formatCount(counts.turnsRead, 'turn') : NOTHING),
  },
  { title: 'Found', width: 240, numeric: true, cell: ({ counts }) => foundPhrase(counts) || NOTHING },
  { title: 'Tokens', width: 96, numeric: true, cell: ({ spent }) => formatCount(spent.tokens) },
  { title: 'Cost', width: 96, numeric: true, cell: ({ spent }) => formatUsd(spent.usd) },
]

export function Runs({ isOn }: { isOn: boolean }): ReactNode {
  const { project, page = 1 } = useSearch({ from: '/investigator' })
  const navigate = useNavigate()
  const query = useRuns(project, page)
  const goTo = (next: number): Promise<void> =>
    navigate({ to: '/investigator', search: { project, page: next }, resetScroll: false })
  return (
    <Loaded query={query}>
      {({ runs, total }) => {
        const pages = Math.ceil(total / RUNS_PER_PAGE)
        if (total === 0) return <NoRuns isOn={isOn} />
        if (page > pages && !query.isPlaceholderData) {
          return <Navigate to="/investigator" search={{ project, page: pages }} replace />
        }
        return (
          <>
            <Table label="Runs" columns={COLUMNS} rows={runs} keyOf={({ runId }) => runId} />
            <Pager
              label="Pages of runs"
              preceding={(page - 1) * RUNS_PER_PAGE}
              shown={runs.length}
              total={total}
              onPrevious={page > 1 ? () => goTo(page - 1) : undefined}
              onNext={page < pages ? () => goTo(page + 1) : undefined}
            />
          </>
        )
      }}
    </Loaded>
  )
}

function NoRuns({ isOn }: { isOn: boolean }): ReactNode {
  return (
    <Section title="Runs">
      <p className="muted">
        None yet. {isOn ? 'The first begins once there is something to read. ' : ''}Each will show here, with what it
        read, found and cost.
      </p>
    </Section>
  )
}

function RunCell({ run: { runId, startedAt, state, note, projects, counts } }: { run: RunSummary }): ReactNode {
  const { project } = usePageSearch()
  const { jobs, jobsLeft, jobsFailed } = counts
  const isUnderWay = state === 'running' || state === 'waiting'
  return (
    <div className="row-title">
      <div>
        <Link to="/runs/$runId" params={{ runId }} search={{ project }} className="row-link">
          <strong>
            <Time ms={startedAt} />
          </strong>
        </Link>
        {(state !== 'done' || jobsFailed === 0) && <StateBadge state={state} />}
        {jobsFailed > 0 && <StateBadge state="failed">{formatCount(jobsFailed, 'job')} failed</StateBadge>}
        {isUnderWay && (
          <span className="muted">
            {formatCount(jobs - jobsLeft)} of {formatCount(jobs, 'job')}
          </span>
        )}
        <bdi className="muted">{excerpt(projects.join(', '), 80)}</bdi>
      </div>
      {note && <p className="muted">{excerpt(note, 200)}</p>}
    </div>
  )
}
