import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { ListedSession } from '../data/sessions.ts'
import { FindingBadge } from '../findings/FindingBadge.tsx'
import { useChangeSessionsSearch, useSessionsSearch } from './search.ts'

type Excerpt = NonNullable<ListedSession['excerpt']>

export function SessionCell({ session, showsProject }: { session: ListedSession; showsProject: boolean }): ReactNode {
  const change = useChangeSessionsSearch()
  const { sessionId, input, name, flags, excerpt } = session
  return (
    <div className="session-cell">
      <SessionLink session={session}>
        <bdi>{input?.trim() || name || sessionId}</bdi>
      </SessionLink>
      {excerpt && <ExcerptLine excerpt={excerpt} />}
      <div>
        {flags.map(({ message, ...flag }) => (
          <button
            key={flag.rule}
            type="button"
            className="row-filter"
            title={`${message}\n\nClick to filter by this ${flag.model ? 'kind of failure' : 'rule'}.`}
            onClick={() => change({ rule: flag.rule })}
          >
            <FindingBadge {...flag} />
          </button>
        ))}
        <span className="session-origin muted truncate">
          {showsProject && <bdi>{session.project}</bdi>} <bdi className="mono">{sessionId}</bdi>
        </span>
      </div>
    </div>
  )
}

function SessionLink({ session, children }: { session: ListedSession; children: ReactNode }): ReactNode {
  const search = useSessionsSearch()
  const { sessionId, excerpt } = session
  const project = session.sharesId ? session.project : search.project
  const turn = excerpt?.turnId ?? session.matchingTurnId ?? undefined
  const q = excerpt ? search.q : undefined
  // A browser takes these for steps along a path, however they are escaped.
  if (sessionId === '.' || sessionId === '..') {
    const params = { turnId: turn ?? session.firstTurnId }
    return (
      <Link to="/turns/$turnId" params={params} search={{ project, q }} className="row-link truncate">
        {children}
      </Link>
    )
  }
  return (
    <Link to="/sessions/$sessionId" params={{ sessionId }} search={{ project, turn, q }} className="row-link truncate">
      {children}
    </Link>
  )
}

function ExcerptLine({ excerpt: { source, tool, parts } }: { excerpt: Excerpt }): ReactNode {
  const speaker = source === 'user' ? 'User' : 'Agent'
  return (
    <p className="session-excerpt">
      <bdi>{tool === null ? speaker : `${tool} ${source}`}</bdi>{' '}
      <bdi>
        {parts.map(({ text, marked }, index) =>
          // biome-ignore lint/suspicious/noArrayIndexKey: the pieces of a text have only their places
          marked ? <mark key={index}>{text}</mark> : text,
        )}
      </bdi>
    </p>
  )
}
