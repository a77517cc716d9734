import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'

export function OwnTraceLink({ traceId, children }: { traceId: string; children: ReactNode }): ReactNode {
  return (
    <Link to="/turns/$turnId" params={{ turnId: traceId }} search={{ project: 'tracehound' }} className="link">
      {children}
    </Link>
  )
}
