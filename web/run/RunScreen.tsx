import './run.css'
import { useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Run } from '../../api/types.ts'
import { useIsAdmin } from '../access/me.tsx'
import { useCancelRun, useResumeRun, useRun } from '../data/investigator.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount, formatDuration, formatTime, formatUsd } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Stats } from '../ui/Stats.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { Trail } from '../ui/Trail.tsx'
import { JobCard } from './JobCard.tsx'
import { StateBadge } from './StateBadge.tsx'
import { TRIGGERS } from './words.ts'

export function RunScreen(): ReactNode {
  const { runId } = useParams({ from: '/runs/$runId' })
  return (
    <Page narrow title="Run of the investigator">
      <Loaded query={useRun(runId)}>{(run) => <RunView key={runId} run={run} />}</Loaded>
    </Page>
  )
}

function RunView({ run }: { run: Run }): ReactNode {
  const { runId, state, note, trigger, projects, startedAt, endedAt, counts, spent, jobs } = run
  const cancel = useCancelRun(runId)
  const resume = useResumeRun(runId)
  const isWaiting = state === 'waiting'
  const isUnderWay = isWaiting || state === 'running'
  const isBusy = cancel.isPending || resume.isPending
  function stop(): void {
    resume.reset()
    cancel.mutate()
  }
  useCommand({ label: 'Resume the run', forAdmins: true, enabled: isWaiting && !isBusy, run: () => resume.mutate() })
  useCommand({ label: 'Cancel the run', forAdmins: true, enabled: isUnderWay && !isBusy, run: stop })
  const actions = useIsAdmin() && isUnderWay && (
    <div className="actions">
      <Button disabled={isBusy} title="What it has found stays" onClick={stop}>
        Cancel the run
      </Button>
      {isWaiting && (
        <Button variant="primary" disabled={isBusy} onClick={() => resume.mutate()}>
          Resume
        </Button>
      )}
    </div>
  )
  return (
    <>
      <PageHeader
        title={`Run of ${formatTime(startedAt)}`}
        trail={<Trail to="/investigator" list="Investigator" item="Run" />}
        actions={actions}
      >
        <div className="run-facts">
          <span role="status">
            <StateBadge state={state} />
          </span>
          <Facts
            facts={{
              Trigger: TRIGGERS[trigger],
              [projects.length > 1 ? 'Projects' : 'Project']: projects.join(', ') || null,
              Jobs: isUnderWay
                ? `${formatCount(counts.jobs - counts.jobsLeft)} of ${formatCount(counts.jobs)}`
                : formatCount(counts.jobs),
              Took: endedAt === null ? null : formatDuration(endedAt - startedAt),
            }}
          />
        </div>
      </PageHeader>
      <Failure error={cancel.error ?? resume.error} />
      {note && (
        <p className="notice problem" data-tone="medium">
          {note}
        </p>
      )}
      <Stats
        stats={{
          'Turns read': formatCount(counts.turnsRead),
          Findings: formatCount(counts.findings),
          Reports: formatCount(counts.reports),
          Drafts: formatCount(counts.drafts),
          Tokens: formatCount(spent.tokens),
          Cost: formatUsd(spent.usd),
        }}
      />
      <ol className="jobs" aria-label="Jobs">
        {jobs.map((job, index) => (
          <JobCard key={job.jobId} job={job} number={index + 1} />
        ))}
      </ol>
    </>
  )
}
