import { useLocation, useNavigate } from '@tanstack/react-router'
import type { RawSearch } from '../search.ts'
import { SECTIONS, sectionOf } from './sections.ts'

const ONE_PROJECTS_PAGE = /^\/(issues|sessions|turns)\/./
/** What means the same in any project. A tool, an issue or a place in a list does not. */
const KEPT_KEYS = ['state', 'from', 'to', 'last', 'flagged', 'rule', 'q', 'sort', 'sql', 'view', 'framework']

/** Stays on the page, unless it shows something of the project that is left: then it goes to that section's list. */
export function useSwitchProject(): (project: string | undefined) => void {
  const { pathname, search } = useLocation()
  const navigate = useNavigate()
  return (project) => {
    const section = sectionOf(pathname)
    if (!section || ONE_PROJECTS_PAGE.test(pathname)) {
      navigate({ to: (section ?? SECTIONS[0]).to, search: { project } })
      return
    }
    const kept = Object.entries(search as RawSearch).filter(([key]) => KEPT_KEYS.includes(key))
    navigate({ to: '.', search: { project, ...Object.fromEntries(kept) } })
  }
}
