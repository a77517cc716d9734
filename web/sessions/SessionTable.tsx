import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { SessionSummary } from '../../api/types.ts'
import { RuleBadge } from '../ui/Badge.tsx'
import { formatCount, formatDuration, formatTokens, formatUsd } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'

const COLUMNS: Column<SessionSummary>[] = [
  { title: 'Session', cell: (session) => <SessionCell session={session} /> },
  { title: 'Project', width: 160, cell: ({ project }) => project },
  { title: 'User', width: 110, cell: ({ userId }) => userId },
  { title: 'Turns', width: 56, numeric: true, cell: ({ turns }) => formatCount(turns) },
  { title: 'Duration', width: 80, numeric: true, cell: ({ durationMs }) => formatDuration(durationMs) },
  { title: 'Tokens', width: 88, numeric: true, cell: formatTokens },
  { title: 'Cost', width: 88, numeric: true, cell: ({ costUsd }) => formatUsd(costUsd) },
  { title: 'Started', width: 120, numeric: true, cell: ({ startTime }) => <Time ms={startTime} /> },
]

export function SessionTable({ sessions }: { sessions: SessionSummary[] }): ReactNode {
  return (
    <Table
      label="Sessions"
      columns={COLUMNS}
      rows={sessions}
      keyOf={({ project, sessionId }) => JSON.stringify([project, sessionId])}
    />
  )
}

function SessionCell({ session }: { session: SessionSummary }): ReactNode {
  const { sessionId, project, input, name, flags } = session
  return (
    <div className="session-cell">
      <Link to="/sessions/$sessionId" params={{ sessionId }} search={{ project }} className="row-link truncate">
        <bdi>{input?.trim() || name || sessionId}</bdi>
      </Link>
      <div>
        {flags.map((flag) => (
          <RuleBadge key={flag.rule} {...flag} />
        ))}
        <span className="mono muted truncate">{sessionId}</span>
      </div>
    </div>
  )
}
