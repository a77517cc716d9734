import './states.css'
import type { UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { isUnreachable, RequestFailure } from '../data/request.ts'
import { Button } from './Button.tsx'

export function EmptyState({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="state">
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function LoadingState(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  )
}

export function ErrorState({ error, onRetry }: { error: Error; onRetry(): void }): ReactNode {
  return (
    <div className="state state-error" role="alert">
      <h2>{error.message}</h2>
      {error instanceof RequestFailure && <p>{error.hint}</p>}
      <Button onClick={onRetry}>Try again</Button>
    </div>
  )
}

/** Why something that a person asked for was not done. */
export function Failure({ error }: { error: Error | null }): ReactNode {
  return error && <Problem error={error.message} hint={error instanceof RequestFailure ? error.hint : ''} />
}

export function Problem({ error, hint }: { error: string; hint: string }): ReactNode {
  return (
    <div className="notice problem" data-tone="high" role="alert">
      <strong>{error}</strong>
      {hint && <p>{hint}</p>}
    </div>
  )
}

interface LoadedProps<Data> {
  query: UseQueryResult<Data>
  children(data: Data): ReactNode
}

/** When a refresh fails, what was loaded before stays, under a warning. The shell tells of a server that is gone. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data === undefined) {
    return query.error ? <ErrorState error={query.error} onRetry={() => query.refetch()} /> : <LoadingState />
  }
  return (
    <>
      {query.error && !isUnreachable(query.error) && (
        <p className="notice" data-tone="medium" role="status">
          This may be out of date: {query.error.message}.
        </p>
      )}
      {children(query.data)}
    </>
  )
}
