import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Issue } from '../../api/types.ts'
import { describeWaste, type WasteLabel } from '../findings/waste.ts'
import { usePageSearch } from '../search.ts'
import { SeverityBadge } from '../ui/Badge.tsx'
import { formatCount } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'
import { StateBadge } from './StateBadge.tsx'

function wasteColumn(title: WasteLabel, width: number): Column<Issue> {
  return { title, width, numeric: true, cell: (issue) => describeWaste(issue)[title] }
}

const COLUMNS: Column<Issue>[] = [
  { title: 'Issue', cell: (issue) => <IssueCell issue={issue} /> },
  { title: 'Turns', width: 64, numeric: true, cell: ({ turns }) => formatCount(turns) },
  { title: 'Sessions', width: 72, numeric: true, cell: ({ sessions }) => formatCount(sessions) },
  { title: 'Users', width: 76, numeric: true, cell: ({ users }) => formatCount(users) },
  wasteColumn('Time wasted', 96),
  wasteColumn('Tokens wasted', 108),
  wasteColumn('Money wasted', 104),
  { title: 'Last seen', width: 120, numeric: true, cell: ({ lastSeen }) => <Time ms={lastSeen} /> },
]

export function IssueTable({ issues }: { issues: Issue[] }): ReactNode {
  return <Table label="Issues" columns={COLUMNS} rows={issues} keyOf={({ issueId }) => issueId} />
}

function IssueCell({ issue }: { issue: Issue }): ReactNode {
  const { project } = usePageSearch()
  return (
    <div className="row-title">
      <Link to="/issues/$issueId" params={{ issueId: issue.issueId }} search={{ project }} className="row-link">
        <bdi>{issue.title}</bdi>
      </Link>
      <div>
        <SeverityBadge severity={issue.severity} />
        <StateBadge state={issue.state} />
        <span className="mono muted">{issue.rule}</span>
        {!project && <span className="muted truncate">{issue.project}</span>}
      </div>
    </div>
  )
}
