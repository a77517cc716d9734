import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { usePageSearch } from '../search.ts'

export function RuleLink({ ruleId, children = ruleId }: { ruleId: string; children?: ReactNode }): ReactNode {
  const { project } = usePageSearch()
  return (
    <Link to="/rules/$ruleId" params={{ ruleId }} search={{ project }} className="link">
      {children}
    </Link>
  )
}
