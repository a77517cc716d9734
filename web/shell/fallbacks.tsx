import type { ErrorComponentProps } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { Page } from '../ui/Page.tsx'
import { EmptyState, ErrorState, WayBack } from '../ui/states.tsx'

export function NotFoundScreen(): ReactNode {
  return (
    <Page title="No such page">
      <EmptyState title="No such page">
        <WayBack />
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
