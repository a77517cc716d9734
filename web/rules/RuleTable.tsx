import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { CoverageCell } from '../rule-parts/Coverage.tsx'
import { Precision } from '../rule-parts/Precision.tsx'
import { RuleSwitch } from '../rule-parts/RuleSwitch.tsx'
import { usePageSearch } from '../search.ts'
import { Badge, SeverityBadge } from '../ui/Badge.tsx'
import { excerpt } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { FindingsLink } from './FindingsLink.tsx'

const COLUMNS: Column<RuleInfo>[] = [
  { title: 'Rule', cell: (rule) => <RuleCell rule={rule} /> },
  { title: 'Findings', width: 88, numeric: true, cell: (rule) => <FindingsLink rule={rule} /> },
  { title: 'Coverage', width: 96, numeric: true, cell: (rule) => <CoverageCell rule={rule} /> },
  { title: 'Precision', width: 130, numeric: true, cell: (rule) => <Precision rule={rule} /> },
  { title: 'State', width: 96, numeric: true, cell: (rule) => <RuleSwitch rule={rule} /> },
]

/** The user's own come first: they are few, and the ones that change. */
export function RuleTable({ rules }: { rules: RuleInfo[] }): ReactNode {
  const rows = rules.toSorted((a, b) => Number(a.source === 'builtin') - Number(b.source === 'builtin'))
  return <Table label="Rules" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />
}

function RuleCell({ rule }: { rule: RuleInfo }): ReactNode {
  const { project } = usePageSearch()
  const { id, severity, source, summary, failure, tunings, configured, custom } = rule
  return (
    <div className="row-title">
      <div>
        <Link to="/rules/$ruleId" params={{ ruleId: id }} search={{ project }} className="row-link">
          <strong>{id}</strong>
        </Link>
        <SeverityBadge severity={severity} />
        {source !== 'builtin' && <Badge tone="accent">{source === 'file' ? 'SQL file' : 'SQL'}</Badge>}
        {custom?.issue && (
          <span className="muted">
            only in <bdi>{custom.issue.project}</bdi>
          </span>
        )}
        {tunings.length + configured.length > 0 && <Badge>tuned</Badge>}
      </div>
      <p className="muted">{summary}</p>
      {failure && <p className="failed">Failed: {excerpt(failure.error, 200)}</p>}
    </div>
  )
}
