import { Link, useLocation, useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { SETUP, type Section, sectionOf } from './sections.ts'

export function SectionLink({ section, children }: { section: Section; children?: ReactNode }): ReactNode {
  const { to, label, keys, icon: Icon } = section
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const isCurrent = useLocation({ select: ({ pathname }) => sectionOf(pathname) === section })
  useCommand({
    label: section === SETUP ? label : `Go to ${label}`,
    keys,
    general: true,
    run: () => navigate({ to, search: { project } }),
  })
  return (
    <Link to={to} search={{ project }} className="side-item" aria-current={isCurrent ? 'page' : undefined}>
      <Icon size={16} />
      <span className="side-label">{label}</span>
      {children}
    </Link>
  )
}
