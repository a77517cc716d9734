import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'
import { formatCount } from '../ui/format.ts'

/** How many findings a rule has, as a link to the sessions that they are in. */
export function FindingsLink({ rule: { id, findings } }: { rule: RuleInfo }): ReactNode {
  const { project } = usePageSearch()
  if (findings === 0) return <span className="muted">0</span>
  return (
    <Link
      to="/sessions"
      search={{ project, rule: id }}
      className="link above-row"
      title="Show the sessions"
      aria-label={`${formatCount(findings, 'finding')}: show the sessions`}
    >
      {formatCount(findings)}
    </Link>
  )
}
