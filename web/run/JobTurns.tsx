import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Job } from '../data/investigator.ts'
import type { Search } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { PICKS } from './words.ts'

export function JobTurns({ job: { turns, state }, search }: { job: Job; search: Search }): ReactNode {
  const unread = turns.filter(({ read }) => !read).length
  const isOver = state !== 'pending' && state !== 'running'
  const title = isOver ? 'What it read' : 'What it will read'
  return (
    <div>
      <h3>
        {title}
        {isOver && unread > 0 && `: ${formatCount(turns.length - unread)} of ${formatCount(turns.length, 'turn')}`}
      </h3>
      <CappedList className="job-rows" label={title} items={turns} step={6}>
        {({ turnId, picked, why, question, read }) => (
          <li key={turnId}>
            <span>
              <Badge>{picked ? PICKS[picked] : "model's choice"}</Badge>
            </span>
            <div className="row-main">
              <Link to="/turns/$turnId" params={{ turnId }} search={search} className="link">
                <bdi>{excerpt(question ?? '', 160) || `Turn ${turnId.slice(0, 8)}`}</bdi>
              </Link>
              {why && <p className="muted">{why}</p>}
            </div>
            {isOver && !read && <Badge tone="medium">not read</Badge>}
            <span className="mono muted">{turnId.slice(0, 8)}</span>
          </li>
        )}
      </CappedList>
    </div>
  )
}
