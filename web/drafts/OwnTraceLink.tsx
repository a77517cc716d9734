import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useIsAdmin } from '../access/me.tsx'
import { OWN_PROJECT } from '../data/projects.ts'

export function OwnTraceLink({ traceId, children }: { traceId: string; children: ReactNode }): ReactNode {
  if (!useIsAdmin()) return null
  return (
    <Link to="/turns/$turnId" params={{ turnId: traceId }} search={{ project: OWN_PROJECT }} className="link">
      {children}
    </Link>
  )
}
