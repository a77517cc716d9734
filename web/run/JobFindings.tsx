import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Job } from '../data/investigator.ts'
import { ModelMark } from '../findings/ModelMark.tsx'
import type { Search } from '../search.ts'
import { Badge, RuleBadge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { excerpt } from '../ui/format.ts'

export function JobFindings({ job: { findings, model }, search }: { job: Job; search: Search }): ReactNode {
  const isFirstOf = (issueId: string, findingId: string): boolean =>
    findings.find((finding) => finding.issueId === issueId)?.findingId === findingId
  return (
    <div>
      <h3 className="actions">
        What it found <ModelMark model={model} />
      </h3>
      <CappedList className="job-rows" label="What it found" items={findings} step={10}>
        {({ findingId, turnId, issueId, rule, severity, title, message, isNewIssue }) => (
          <li key={findingId}>
            <span>
              <RuleBadge rule={rule} severity={severity} />
            </span>
            <div className="row-main">
              <Link to="/turns/$turnId" params={{ turnId }} search={{ ...search, finding: findingId }} className="link">
                <bdi>{excerpt(message, 400) || 'No message'}</bdi>
              </Link>
              <p className="muted">
                {isNewIssue && isFirstOf(issueId, findingId) ? <Badge tone="accent">new issue</Badge> : 'Joined'}{' '}
                <Link to="/issues/$issueId" params={{ issueId }} search={search} className="job-issue">
                  <bdi>{title}</bdi>
                </Link>
              </p>
            </div>
            <span className="mono muted">{turnId.slice(0, 8)}</span>
          </li>
        )}
      </CappedList>
    </div>
  )
}
