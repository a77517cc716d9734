import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { InvestigatorStatus } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'
import { formatCount, formatUsd } from '../ui/format.ts'
import { Time } from '../ui/Time.tsx'
import { everyPhrase } from './words.ts'

const PAUSES = {
  model: 'Paused, since its jobs keep failing',
  budget: "Paused by today's budget",
  provider: 'Paused because the provider failed',
}

/** What it is doing, and what it has spent today in all projects. */
export function Status({ status }: { status: InvestigatorStatus }): ReactNode {
  const { settings, model, priced, today, paused } = status
  return (
    <>
      {paused && (
        <div className="notice problem" data-tone="medium" role="status">
          <strong>
            {PAUSES[paused.why]}, until <Time ms={paused.until} />
          </strong>
          <p>{paused.message}</p>
        </div>
      )}
      <dl className="card investigator-status">
        <Activity status={status} />
        <Figure
          label="Spent today"
          note={
            priced ? (
              <>
                In all projects. Resets <Time ms={today.resetsAt} />
              </>
            ) : (
              'The price is unknown, so only the token budget holds'
            )
          }
        >
          {today.usd === null || (!priced && today.usd === 0) ? (
            <span className="muted">unknown</span>
          ) : (
            <Budget used={today.usd} limit={settings.dailyUsd} format={formatUsd} />
          )}
        </Figure>
        <Figure
          label="Tokens today"
          note={
            priced ? (
              'It stops at whichever budget comes first'
            ) : (
              <>
                In all projects. Resets <Time ms={today.resetsAt} />
              </>
            )
          }
        >
          <Budget used={today.tokens} limit={settings.dailyTokens} format={formatCount} />
        </Figure>
        <Figure
          label="Model"
          note={`Reads up to ${formatCount(settings.turnsPerRun, 'turn')} of a project in each run`}
        >
          <span className="investigator-model">{model}</span>
        </Figure>
      </dl>
    </>
  )
}

function Activity({ status: { running, nextRunAt, paused, settings } }: { status: InvestigatorStatus }): ReactNode {
  const { project } = usePageSearch()
  const note = settings.enabled
    ? `On new issues, and ${everyPhrase(settings.everyMinutes)} on new turns`
    : 'It is off, and runs only when you ask'
  const due = nextRunAt === null ? null : Math.max(nextRunAt, paused?.until ?? 0)
  return (
    <Figure label="Next run" note={note}>
      {running && (
        <Link to="/runs/$runId" params={{ runId: running }} search={{ project }} className="link">
          <span className="live-dot" />
          Running now
        </Link>
      )}
      {!running && due === null && <span className="muted">None planned</span>}
      {!running && due !== null && (due > Date.now() ? <Time ms={due} /> : 'When turns arrive')}
    </Figure>
  )
}

function Figure({ label, note, children }: { label: string; note: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
      <dd>{note}</dd>
    </div>
  )
}

function Budget({ used, limit, format }: { used: number; limit: number; format(amount: number): string }): ReactNode {
  const share = used >= limit ? 1 : used / limit
  return (
    <>
      {format(used)} <small>of {format(limit)}</small>
      <span className="budget-bar" data-tone={share >= 0.8 ? 'medium' : 'accent'}>
        <span style={{ width: `${share * 100}%` }} />
      </span>
    </>
  )
}
