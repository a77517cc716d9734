import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'

type Evidence = Pick<Finding, 'turnId' | 'spanIds'> & { rule?: string }

/** A slow turn names its top span first, and then the spans that took the time. */
export function provingSpanIds({ rule, spanIds }: Evidence): string[] {
  return rule === 'slow-turn' ? spanIds.slice(1) : spanIds
}

interface EvidenceLinkProps {
  to: Evidence
  /** For a page with a draft that leaving would lose. */
  target?: '_blank'
  children: ReactNode
}

/** Opens a turn with the span selected that proves a finding. */
export function EvidenceLink({ to, target, children }: EvidenceLinkProps): ReactNode {
  const { project } = usePageSearch()
  const { turnId } = to
  const span = provingSpanIds(to)[0] ?? to.spanIds[0]
  return (
    <Link
      to="/turns/$turnId"
      params={{ turnId }}
      search={{ project, trace: span && turnId, span }}
      target={target}
      className="link"
    >
      <bdi>{children}</bdi>
    </Link>
  )
}
