import { ChevronsUpDown, Folder, Layers } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { useProjects } from '../data/projects.ts'
import { usePageSearch } from '../search.ts'
import { useSwitchProject } from './switch-project.ts'

export const ALL_PROJECTS = 'All projects'

/** A native select, unseen, lies over a face that also fits the icon rail. */
export function ProjectPicker(): ReactNode {
  const { project } = usePageSearch()
  const switchProject = useSwitchProject()
  const byPointer = useRef(false)
  const known = useProjects().data?.map((summary) => summary.project) ?? []
  const names = project && !known.includes(project) ? [project, ...known] : known
  const Icon = project ? Folder : Layers
  return (
    <div className="project-picker">
      <Icon size={14} />
      <bdi aria-hidden="true">{project ?? ALL_PROJECTS}</bdi>
      <ChevronsUpDown size={14} />
      <select
        aria-label="Project"
        title={project ?? ALL_PROJECTS}
        value={project ?? ''}
        onPointerDown={() => {
          byPointer.current = true
        }}
        onBlur={() => {
          byPointer.current = false
        }}
        onChange={({ target }) => {
          switchProject(target.value || undefined)
          // Left in the select, the next j would choose a project that begins with j.
          if (byPointer.current) target.blur()
        }}
      >
        <option value="">{ALL_PROJECTS}</option>
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </div>
  )
}
