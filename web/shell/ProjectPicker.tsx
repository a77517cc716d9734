import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useProjects } from '../data/projects.ts'
import { usePageSearch } from '../search.ts'
import type { Section } from './sections.ts'

/** Leads to `home`, since the page at hand may show something of another project. */
export function ProjectPicker({ home }: { home: Section['to'] }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const known = useProjects().data?.map((summary) => summary.project) ?? []
  const names = project && !known.includes(project) ? [project, ...known] : known
  return (
    <select
      className="project-picker truncate"
      aria-label="Project"
      value={project ?? ''}
      onChange={({ target }) => navigate({ to: home, search: { project: target.value || undefined } })}
    >
      <option value="">All projects</option>
      {names.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  )
}
