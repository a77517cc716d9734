import { useQueryClient } from '@tanstack/react-query'
import { type ReactNode, useEffect } from 'react'
import { useProjects } from '../data/projects.ts'
import { Setup } from './Setup.tsx'

/** For a screen with no turn to show. When the first arrives, the screen fetches again, and so moves on. */
export function FirstRun(): ReactNode {
  const client = useQueryClient()
  const hasTurns = useProjects().data?.some(({ turns }) => turns > 0)
  useEffect(() => {
    if (hasTurns) client.invalidateQueries()
  }, [hasTurns, client])
  return (
    <div className="first-run">
      <header className="welcome">
        <h2>Find where your agents fail quietly</h2>
        <p className="muted">
          Send their traces here, and Tracehound flags the loops, slow turns and hidden failures in them.
        </p>
      </header>
      <Setup />
    </div>
  )
}
