import { Link } from '@tanstack/react-router'
import { FileText } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Issue, IssueList } from '../../api/types.ts'
import { ModelMark } from '../findings/ModelMark.tsx'
import { usePageSearch } from '../search.ts'
import { Badge, SeverityIcon } from '../ui/Badge.tsx'
import { formatCount, formatDuration, formatUsd, NOTHING, UNKNOWN } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'
import { formatFound, formatTurns } from './estimate.ts'
import { Sparkline } from './Sparkline.tsx'
import { StateBadge } from './StateBadge.tsx'

const COLUMNS: Column<IssueList['issues'][number]>[] = [
  { title: 'Issue', cell: (issue) => <IssueCell issue={issue} /> },
  { title: 'Trend', width: 172, cell: ({ trend, sampled }) => <Sparkline trend={trend} sampled={sampled} /> },
  {
    title: 'Sessions',
    width: 124,
    numeric: true,
    cell: (issue) => twoLines(formatFound(issue, issue.sessions), formatTurns(issue, 'turn')),
  },
  { title: 'Wasted', width: 148, numeric: true, cell: wasteCell },
  { title: 'Last seen', width: 124, numeric: true, cell: ({ lastSeen }) => <Time ms={lastSeen} /> },
]

export function IssueTable({ issues }: Pick<IssueList, 'issues'>): ReactNode {
  return <Table label="Issues" columns={COLUMNS} rows={issues} keyOf={({ issueId }) => issueId} />
}

function IssueCell({ issue }: { issue: Issue }): ReactNode {
  const { project } = usePageSearch()
  return (
    <div className="row-title">
      <Link to="/issues/$issueId" params={{ issueId: issue.issueId }} search={{ project }} className="row-link">
        <bdi>{issue.title}</bdi>
      </Link>
      <div className="issue-meta">
        <span className="issue-severity" data-tone={issue.severity}>
          <SeverityIcon severity={issue.severity} />
          {issue.rule}
        </span>
        {issue.sampled && <ModelMark />}
        {issue.state !== 'open' && <StateBadge state={issue.state} />}
        {issue.verdict && <ReportBadge verdict={issue.verdict} />}
        {!issue.sampled && issue.modelTurns > 0 && <span>{formatCount(issue.modelTurns, 'turn')} by a model</span>}
        {!project && (
          <span className="truncate">
            in <bdi>{issue.project}</bdi>
          </span>
        )}
      </div>
    </div>
  )
}

function ReportBadge({ verdict }: Pick<Issue, 'verdict'>): ReactNode {
  return (
    <Badge tone={verdict === 'real' ? 'neutral' : 'medium'}>
      <FileText size={11} aria-hidden="true" />
      {verdict === 'real' ? 'report' : 'report: false alarm'}
    </Badge>
  )
}

function wasteCell({ wastedMs, wastedTokens, wastedUsd }: Issue): ReactNode {
  const known = [
    wastedMs && formatDuration(wastedMs),
    wastedUsd && formatUsd(wastedUsd),
    wastedTokens && formatCount(wastedTokens, 'token'),
  ].filter((part) => typeof part === 'string')
  const unknown = [wastedMs === null && 'time', wastedUsd === null && 'cost'].filter(Boolean)
  if (known.length === 0) return unknown.length > 0 ? UNKNOWN : NOTHING
  const parts = unknown.length > 0 ? [...known, `${unknown.join(' and ')} ${UNKNOWN}`] : known
  const below = parts.length > 1 ? parts.pop() : undefined
  return twoLines(parts.join(' · '), below)
}

function twoLines(first: string, second: string | undefined): ReactNode {
  return (
    <span className="two-lines">
      <span>{first}</span>
      {second && <span className="muted">{second}</span>}
    </span>
  )
}
