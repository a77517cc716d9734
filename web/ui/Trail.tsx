import { Link } from '@tanstack/react-router'
import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { usePageSearch } from '../search.ts'
import type { Section } from '../shell/sections.ts'

/** From a list to one of its items. */
export function Trail({ to, list, item }: { to: Section['to']; list: string; item: string }): ReactNode {
  const { project } = usePageSearch()
  return (
    <>
      <Link to={to} search={{ project }} activeOptions={{ exact: true }}>
        {list}
      </Link>
      <ChevronRight size={14} />
      <span className="truncate">{item}</span>
    </>
  )
}
