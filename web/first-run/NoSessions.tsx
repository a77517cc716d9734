import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useProjects } from '../data/projects.ts'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { FirstRun } from './FirstRun.tsx'

/** Says why there is no turn to show. */
export function NoSessions({ project }: { project: string | undefined }): ReactNode {
  return (
    <Loaded query={useProjects()}>
      {(projects) => {
        if (!project || projects.length === 0 || projects.some((summary) => summary.project === project))
          return <FirstRun />
        return (
          <EmptyState title={`Nothing has come from the project “${project}”`}>
            <Link to="." className="link">
              Show all projects
            </Link>
          </EmptyState>
        )
      }}
    </Loaded>
  )
}
