import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { usePageSearch } from '../search.ts'

interface RuleLinkProps {
  ruleId: string
  className?: string
  children?: ReactNode
}

export function RuleLink({ ruleId, className = 'link', children = ruleId }: RuleLinkProps): ReactNode {
  const { project } = usePageSearch()
  return (
    <Link to="/rules/$ruleId" params={{ ruleId }} search={{ project }} className={className}>
      {children}
    </Link>
  )
}
