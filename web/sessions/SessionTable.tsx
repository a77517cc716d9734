import type { ReactNode } from 'react'
import { useProjects } from '../data/projects.ts'
import type { ListedSession } from '../data/sessions.ts'
import { formatCount, formatDuration, formatTokens, formatUsd } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'
import { SessionCell } from './SessionCell.tsx'
import { useChangeSessionsSearch, useSessionsSearch } from './search.ts'

export function SessionTable({ sessions }: { sessions: ListedSession[] }): ReactNode {
  const { project, sort, minDurationMs, maxDurationMs } = useSessionsSearch()
  const hasOneProject = useProjects().data?.length === 1
  const byTurnDuration = sort === 'slowest' || minDurationMs !== undefined || maxDurationMs !== undefined
  const columns: (Column<ListedSession> | false)[] = [
    {
      title: 'Session',
      cell: (session) => <SessionCell session={session} showsProject={!project && !hasOneProject} />,
    },
    sessions.some(({ userId }) => userId) && {
      title: 'User',
      width: 110,
      cell: ({ userId }) => userId && <UserButton user={userId} />,
    },
    { title: 'Turns', width: 52, numeric: true, cell: ({ turns }) => formatCount(turns) },
    byTurnDuration
      ? { title: 'Slowest turn', width: 92, numeric: true, cell: ({ slowestTurnMs }) => formatDuration(slowestTurnMs) }
      : { title: 'Duration', width: 76, numeric: true, cell: ({ durationMs }) => formatDuration(durationMs) },
    { title: 'Tokens', width: 84, numeric: true, cell: formatTokens },
    { title: 'Cost', width: 80, numeric: true, cell: ({ costUsd }) => formatUsd(costUsd) },
    { title: 'Last turn', width: 120, numeric: true, cell: ({ lastTurnTime }) => <Time ms={lastTurnTime} /> },
  ]
  return (
    <Table
      label="Sessions"
      columns={columns.filter((column) => column !== false)}
      rows={sessions}
      keyOf={(session) => JSON.stringify([session.project, session.sessionId])}
    />
  )
}

function UserButton({ user }: { user: string }): ReactNode {
  const change = useChangeSessionsSearch()
  return (
    <button
      type="button"
      className="row-filter truncate"
      title={`Filter by the user ${user}`}
      onClick={() => change({ user })}
    >
      <bdi>{user}</bdi>
    </button>
  )
}
