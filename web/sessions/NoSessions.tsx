import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useProjects } from '../data/projects.ts'
import { FirstRun } from '../first-run/FirstRun.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { EmptyState, Loaded } from '../ui/states.tsx'

interface NoSessionsProps {
  project: string | undefined
  onShowOthers(): void
}

/** Says why there is no turn to show. */
export function NoSessions({ project, onShowOthers }: NoSessionsProps): ReactNode {
  return (
    <Loaded query={useProjects()}>
      {(projects) => {
        const chosen = projects.filter((summary) => !project || summary.project === project)
        const others = chosen.reduce((sum, summary) => sum + summary.otherTraces, 0)
        if (others > 0) {
          return (
            <EmptyState title="Spans are arriving, but none from an agent">
              <p>
                {formatCount(others, 'trace')} with no agent, model or tool span {others === 1 ? 'is' : 'are'} hidden.
                Tracehound reads the OpenTelemetry GenAI, OpenInference and Vercel AI SDK conventions.
              </p>
              <Button onClick={onShowOthers}>Show other traces</Button>
            </EmptyState>
          )
        }
        if (projects.length === 0 || chosen.length > 0) return <FirstRun />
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
