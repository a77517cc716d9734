import { useLocation, useNavigate } from '@tanstack/react-router'
import type { RawSearch } from '../search.ts'
import { SECTIONS, sectionOf } from './sections.ts'

const ONE_PROJECTS_PAGE = /^\/(issues|sessions|turns|runs)\/./
/** These name something of one project, or a place in its list. Times, sorting and typed text carry over. */
const DROPPED_KEYS = ['project', 'issue', 'tool', 'model', 'user', 'page', 'cursor', 'draft', 'demo']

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
    const kept = Object.entries(search as RawSearch).filter(([key]) => !DROPPED_KEYS.includes(key))
    navigate({ to: '.', search: { project, ...Object.fromEntries(kept) } })
  }
}
