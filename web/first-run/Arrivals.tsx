import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { ProjectSummary } from '../../api/types.ts'
import { useProjects } from '../data/projects.ts'
import { formatCount } from '../ui/format.ts'
import { Loaded } from '../ui/states.tsx'

/** What the server has received, by project, live. */
export function Arrivals(): ReactNode {
  return (
    <section className="card setup-card" aria-label="What has arrived">
      <Loaded query={useProjects()}>
        {(projects) => (
          <>
            <h2 aria-live="polite">
              <span className="live-dot" />
              {headline(projects)}
            </h2>
            {projects.length === 0 ? (
              <p className="muted">
                This page updates by itself. Exporters send in batches, so allow some seconds after your agent has run.
              </p>
            ) : (
              <ul className="arrivals">
                {projects.map((summary) => (
                  <Arrival key={summary.project} summary={summary} />
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </section>
  )
}

function headline(projects: ProjectSummary[]): string {
  if (projects.length === 0) return 'Waiting for the first span'
  return projects.some(({ turns }) => turns > 0) ? 'Received so far' : 'Spans are arriving, but none from an agent'
}

function Arrival({ summary: { project, turns, otherTraces, spans } }: { summary: ProjectSummary }): ReactNode {
  const counts = [formatCount(turns, 'turn'), otherTraces > 0 && formatCount(otherTraces, 'other trace')]
  return (
    <li>
      <Link to="/sessions" search={{ project, withOtherTraces: turns === 0 || undefined }} className="link truncate">
        <bdi>{project}</bdi>
      </Link>
      <span className="muted">
        {[...counts, spans > 0 ? formatCount(spans, 'span') : 'logs only'].filter(Boolean).join(' · ')}
      </span>
      {turns === 0 && (
        <p className="notice" data-tone="medium">
          The exporter works, but no span is an agent's, a model's or a tool's. Instrument your framework before it
          runs.
        </p>
      )}
    </li>
  )
}
