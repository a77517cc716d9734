import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { usePageSearch } from '../search.ts'
import { type Evidence, provingSpanIds } from './proof.ts'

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
