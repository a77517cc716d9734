import type { ReactNode } from 'react'
import type { SessionPage } from '../../api/types.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { useChangeSearch } from './search.ts'

export function SessionPager({ page }: { page: SessionPage }): ReactNode {
  const { sessions, preceding, total, previous, next } = page
  const change = useChangeSearch()
  const go = (cursor: string | null): void => change({ cursor: cursor ?? undefined })
  useCommand({ label: 'Previous page', keys: '[', enabled: previous !== null, run: () => go(previous) })
  useCommand({ label: 'Next page', keys: ']', enabled: next !== null, run: () => go(next) })
  if (!previous && !next) return null
  return (
    <nav className="pager" aria-label="Pages of sessions">
      <span className="muted">
        {formatCount(preceding + 1)}–{formatCount(preceding + sessions.length)} of {formatCount(total)}
      </span>
      <Button disabled={!previous} onClick={() => go(previous)}>
        Previous
      </Button>
      <Button disabled={!next} onClick={() => go(next)}>
        Next
      </Button>
    </nav>
  )
}
