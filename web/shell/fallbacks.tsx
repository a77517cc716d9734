import { type ErrorComponentProps, Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Search } from '../search.ts'
import { Page } from '../ui/Page.tsx'
import { EmptyState, ErrorState } from '../ui/states.tsx'

export function NotFoundScreen(): ReactNode {
  return (
    <Page title="No such page">
      <EmptyState title="No such page">
        <Link to="/" search={({ project }: Search) => ({ project })} className="link">
          Go to the start
        </Link>
      </EmptyState>
    </Page>
  )
}

export function CrashScreen({ error, reset }: ErrorComponentProps): ReactNode {
  return (
    <Page title="Error">
      <ErrorState error={error instanceof Error ? error : new Error(String(error))} onRetry={reset} />
    </Page>
  )
}
