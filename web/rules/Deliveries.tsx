import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { AlertStatus } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Time } from '../ui/Time.tsx'

const TONES = { sent: 'good', queued: 'medium', abandoned: 'high' } as const

export function Deliveries({ deliveries }: Pick<AlertStatus, 'deliveries'>): ReactNode {
  const { project } = usePageSearch()
  return (
    <Section title="Recent deliveries">
      {deliveries.length === 0 ? (
        <p className="muted">No alert has been raised yet. Test alerts are not listed.</p>
      ) : (
        <CappedList className="rows" items={deliveries} step={10}>
          {({ alert: { id, issueId, title, event, time }, target, state, attempts, nextTry, error }) => (
            <li key={id}>
              <div className="row-main">
                {issueId ? (
                  <Link to="/issues/$issueId" params={{ issueId }} search={{ project }} className="link">
                    <bdi>{title}</bdi>
                  </Link>
                ) : (
                  title
                )}
                <Facts
                  facts={{
                    To: target,
                    Event: event,
                    Raised: <Time ms={Date.parse(time)} />,
                    'Next try': state === 'queued' ? <Time ms={nextTry} /> : null,
                  }}
                />
                {error && (
                  <p className="failed">
                    Not delivered after {formatCount(attempts, 'attempt')}: {error}
                  </p>
                )}
              </div>
              <Badge tone={TONES[state]}>{state}</Badge>
            </li>
          )}
        </CappedList>
      )}
    </Section>
  )
}
