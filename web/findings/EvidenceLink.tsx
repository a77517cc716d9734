import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'

type Evidence = Pick<Finding, 'turnId' | 'spanIds'> & { rule?: string; findingId?: string }

/** A slow turn names its top span first, and then the spans that took the time. */
export function provingSpanIds({ rule, spanIds }: Evidence): string[] {
  return rule === 'slow-turn' && spanIds.length > 1 ? spanIds.slice(1) : spanIds
}

interface EvidenceLinkProps {
  to: Evidence
  /** For a page with a draft that leaving would lose. */
  target?: '_blank'
  className?: string
  children: ReactNode
}

/** Opens a turn with the span selected that proves a finding. */
export function EvidenceLink({ to, target, className = 'link', children }: EvidenceLinkProps): ReactNode {
  const { project } = usePageSearch()
  const search = { project, finding: to.findingId, span: provingSpanIds(to)[0] }
  return (
    <Link to="/turns/$turnId" params={{ turnId: to.turnId }} search={search} target={target} className={className}>
      <bdi>{children}</bdi>
    </Link>
  )
}
