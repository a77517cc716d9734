import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useIsAdmin } from '../access/me.tsx'

export function OwnTraceLink({ traceId, children }: { traceId: string; children: ReactNode }): ReactNode {
  if (!useIsAdmin()) return null
  return (
    <Link to="/turns/$turnId" params={{ turnId: traceId }} search={{ project: 'tracehound' }} className="link">
      {children}
    </Link>
  )
}
