import './states.css'
import type { UseQueryResult } from '@tanstack/react-query'
import { Link, useLocation } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { isUnreachable, RequestFailure } from '../data/request.ts'
import { usePageSearch } from '../search.ts'
import { SECTIONS, sectionOf } from '../shell/sections.ts'
import { Button } from './Button.tsx'
import { Fold } from './Fold.tsx'

export function EmptyState({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="state">
      <h2>{title}</h2>
      {children}
    </div>
  )
}

/** From a page whose subject is not there, to the list that it belongs to. */
export function WayBack(): ReactNode {
  const { project } = usePageSearch()
  const { to, label } = useLocation({ select: ({ pathname }) => sectionOf(pathname) }) ?? SECTIONS[0]
  return (
    <Link to={to} search={{ project }} activeOptions={{ exact: true }} className="button">
      Go to {label}
    </Link>
  )
}

/** The API's errors begin in lower case. One that begins with a name, as `minRepeats: …` does, stays as it is. */
function capitalised(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())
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
    <div className="state" role="alert">
      <h2>{capitalised(error.message)}</h2>
      {error instanceof RequestFailure && <p>{error.hint}</p>}
      <div className="actions">
        {error instanceof RequestFailure && error.status === 404 && <WayBack />}
        <Button onClick={onRetry}>Try again</Button>
      </div>
    </div>
  )
}

/** Why something that a person asked for was not done. */
export function Failure({ error }: { error: Error | null }): ReactNode {
  return error && <Problem error={error.message} hint={error instanceof RequestFailure ? error.hint : ''} />
}

export function Problem({ error, hint }: { error: string; hint: string }): ReactNode {
  // A hint of several paragraphs would push the form's buttons out of view.
  const [first, ...more] = hint.split('\n\n')
  return (
    <div className="notice problem" data-tone="high" role="alert">
      <strong>{capitalised(error)}</strong>
      {hint &&
        (more.length > 0 ? (
          <Fold summary={first}>
            <p className="mono">{more.join('\n\n')}</p>
          </Fold>
        ) : (
          <p>{hint}</p>
        ))}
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
