import './work.css'
import { Circle, CircleCheck, CircleDot, CircleSlash } from 'lucide-react'
import type { ReactNode } from 'react'
import { Fold } from '../ui/Fold.tsx'
import { excerpt, formatCount, formatDuration } from '../ui/format.ts'
import type { Entry, Exchange, Step } from './exchanges.ts'
import { StepDetail } from './StepDetail.tsx'
import { gistOf, nameOf } from './step-words.ts'
import { TableCard } from './views.tsx'

const ICONS = { open: Circle, done: CircleCheck, blocked: CircleSlash }

/** The plan and the steps of one answer. */
export function Work({ exchange: { plan, entries, ending } }: { exchange: Exchange }): ReactNode {
  const next = ending ? undefined : plan.find(({ state }) => state === 'open')
  return (
    <>
      {plan.length > 0 && (
        <ol className="plan" aria-label="Plan">
          {plan.map((item) => {
            const Icon = item === next ? CircleDot : ICONS[item.state]
            return (
              <li key={item.id} data-state={item.state} aria-current={item === next ? 'step' : undefined}>
                <Icon size={14} role="img" aria-hidden={false} aria-label={item.state} />
                <span dir="auto">
                  {item.text}
                  {item.reason && <span className="muted"> (blocked: {item.reason})</span>}
                </span>
              </li>
            )
          })}
        </ol>
      )}
      {entries.length > 0 && (
        <ol className="work" aria-label="Steps">
          {entries.map((entry) => (
            <li key={entry.type === 'step' ? `call ${entry.callId}` : entry.seq}>
              <EntryRow entry={entry} isLive={!ending} />
            </li>
          ))}
        </ol>
      )}
    </>
  )
}

function EntryRow({ entry, isLive }: { entry: Entry; isLive: boolean }): ReactNode {
  if (entry.type === 'step') return <StepRow step={entry} isLive={isLive} />
  if (entry.type === 'said') return <p className="work-said">{entry.text}</p>
  const [name, tone, text] =
    entry.type === 'compacted'
      ? ['Summarised the chat', undefined, entry.summary]
      : ['Answer sent back', 'medium', entry.reasons.join('\n\n')]
  return (
    <Fold summary={<Summary name={name} tone={tone} gist={excerpt(text, 200)} />}>
      <p className="step-detail work-said">{text}</p>
    </Fold>
  )
}

function StepRow({ step, isLive }: { step: Step; isLive: boolean }): ReactNode {
  const { done, approval } = step
  const hasFailed = done?.ok === false
  const isWaiting = approval && approval.approved === undefined
  const running = <span className="live-dot" role="img" aria-label={isWaiting ? 'Waiting' : 'Running'} />
  const outcome = done ? outcomeOf(done, approval) : isLive ? running : 'not run'
  return (
    <>
      <Fold
        summary={
          <Summary name={nameOf(step)} tone={hasFailed ? 'high' : undefined} gist={gistOf(step)} outcome={outcome} />
        }
      >
        <StepDetail step={step} />
      </Fold>
      {isLive && done?.view?.type === 'table' && done.view.rowCount > 0 && (
        <div className="work-preview">
          <TableCard table={done.view} />
        </div>
      )}
    </>
  )
}

function outcomeOf({ ok, view, durationMs }: NonNullable<Step['done']>, approval: Step['approval']): string {
  if (!ok) return 'failed'
  if (approval) return approval.approved ? 'approved' : 'declined'
  return view ? formatCount(view.rowCount, 'row') : formatDuration(durationMs)
}

interface SummaryProps {
  name: string
  tone: string | undefined
  gist: string
  outcome?: ReactNode
}

function Summary({ name, tone, gist, outcome }: SummaryProps): ReactNode {
  return (
    <>
      <span className="work-name truncate" data-tone={tone}>
        {name}
      </span>
      <bdi className="work-gist truncate">{gist}</bdi>
      <span className="work-outcome">{outcome}</span>
    </>
  )
}
