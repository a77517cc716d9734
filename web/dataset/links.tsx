import { Link } from '@tanstack/react-router'
import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CaseSummary } from '../data/datasets.ts'
import { Badge } from '../ui/Badge.tsx'
import type { DatasetSearch } from './search.ts'

interface DatasetLinkProps {
  /** The keys of the address that change. */
  show: DatasetSearch
  className?: string
  children: ReactNode
}

/** To another view of the dataset at hand. */
export function DatasetLink({ show, className = 'link', children }: DatasetLinkProps): ReactNode {
  return (
    <Link from="/datasets/$name" to="." search={(old: DatasetSearch) => ({ ...old, ...show })} className={className}>
      {children}
    </Link>
  )
}

export function SyntheticMark(): ReactNode {
  return (
    <Badge tone="accent">
      <Sparkles size={11} aria-hidden="true" />
      synthetic
    </Badge>
  )
}

/** To the case that it varies, or else to the turn that it is a copy of. */
export function Origin({ one: { source, synthetic } }: { one: Pick<CaseSummary, 'source' | 'synthetic'> }): ReactNode {
  if (synthetic?.from) return <DatasetLink show={{ case: synthetic.from }}>The case that it varies</DatasetLink>
  if (!source?.turnId) return <span className="muted">{synthetic ? synthetic.model : 'No trace'}</span>
  const { turnId, project, exchange } = source
  return (
    <Link to="/turns/$turnId" params={{ turnId }} search={{ project }} className="link" title={`In ${project}`}>
      Turn <span className="mono">{turnId.slice(0, 8)}</span>
      {exchange && `, request ${exchange}`}
    </Link>
  )
}
