import { Link } from '@tanstack/react-router'
import { FileText, ListChecks } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Job } from '../data/investigator.ts'
import { ModelText } from '../drafts/ModelText.tsx'
import { OwnTraceLink } from '../drafts/OwnTraceLink.tsx'
import { usePageSearch } from '../search.ts'
import { Facts } from '../ui/Facts.tsx'
import { formatCount, formatUsd } from '../ui/format.ts'
import { JobFindings } from './JobFindings.tsx'
import { JobTurns } from './JobTurns.tsx'
import { StateBadge } from './StateBadge.tsx'
import { JOB_KINDS } from './words.ts'

export function JobCard({ job, number }: { job: Job; number: number }): ReactNode {
  const { kind, project, title, issueId, state, outcome, turns, findings, reportId, draftId } = job
  const { project: picked } = usePageSearch()
  // Its links would else lead into a project that has no such turn or issue.
  const search = { project: picked && (project ?? picked) }
  const toIssue = issueId && ({ to: '/issues/$issueId', params: { issueId }, search } as const)
  return (
    <li className="card section job" data-state={state}>
      <header>
        <h2>
          <span className="muted">{number}.</span> {JOB_KINDS[kind]}
        </h2>
        <span className="muted">
          <bdi>{project ?? 'all projects'}</bdi>
        </span>
        <StateBadge state={state} />
      </header>
      <div className="section-body">
        {title && (
          <strong>
            {toIssue ? (
              <Link {...toIssue} className="link">
                <bdi>{title}</bdi>
              </Link>
            ) : (
              <bdi>{title}</bdi>
            )}
          </strong>
        )}
        {outcome && <Outcome job={job} />}
        {toIssue && (reportId || draftId) && (
          <div className="actions">
            <Link {...toIssue} className="button">
              {draftId ? <ListChecks size={14} /> : <FileText size={14} />}
              {draftId ? 'Review the drafted rule' : 'Read the report'}
            </Link>
          </div>
        )}
        {findings.length > 0 && <JobFindings job={job} search={search} />}
        {turns.length > 0 && <JobTurns job={job} search={search} />}
        <Cost job={job} />
      </div>
    </li>
  )
}

/** Only a job that is done has a model's words. Other text is code's or a provider's, and no Markdown. */
function Outcome({ job: { state, outcome } }: { job: Job }): ReactNode {
  if (state === 'done') return <ModelText text={outcome} />
  return (
    <p className="notice problem" data-tone={state === 'failed' ? 'high' : 'neutral'}>
      {outcome}
    </p>
  )
}

function Cost({ job: { model, spent, traceIds } }: { job: Job }): ReactNode {
  if (traceIds.length === 0 && spent.tokens === 0) return null
  return (
    <footer>
      <Facts facts={{ Model: model, Tokens: formatCount(spent.tokens), Cost: formatUsd(spent.usd) }} />
      {traceIds.map((traceId, index) => (
        <OwnTraceLink key={traceId} traceId={traceId}>
          {traceIds.length > 1 ? `Trace of attempt ${index + 1}` : 'Its own trace'}
        </OwnTraceLink>
      ))}
    </footer>
  )
}
