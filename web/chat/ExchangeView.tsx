import './exchange.css'
import { Link } from '@tanstack/react-router'
import { ListTree } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ChatDraft } from '../../api/types.ts'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { AnswerText, DraftText } from './AnswerText.tsx'
import { Approval } from './Approval.tsx'
import { Ending } from './Ending.tsx'
import { type EventOf, type Exchange, type Step, stepsOf, withoutPlan } from './exchanges.ts'
import { ChartCard } from './views.tsx'
import { Work } from './Work.tsx'

interface ExchangeViewProps {
  chatId: string
  exchange: Exchange
  /** A figure can come from an earlier answer's step. */
  chatSteps: Step[]
  draft: ChatDraft | null
  onAsk: ((question: string) => void) | undefined
}

export function ExchangeView({ chatId, exchange, chatSteps, draft, onAsk }: ExchangeViewProps): ReactNode {
  const { started, plan, entries, warnings, ending } = exchange
  const steps = stepsOf(exchange)
  const failed = steps.filter(({ done }) => done?.ok === false).length
  const summary = [steps.length > 0 ? formatCount(steps.length, 'step') : 'Notes', failed > 0 && `${failed} failed`]
  return (
    <article className="exchange">
      <h3 className="exchange-question" dir="auto">
        {started.question}
      </h3>
      {warnings.map((warning) => (
        <p key={warning} className="notice" data-tone="medium">
          {warning}
        </p>
      ))}
      {!ending && <Work exchange={exchange} />}
      {ending && plan.length + entries.length > 0 && (
        <div className="exchange-work">
          <Fold summary={summary.filter(Boolean).join(', ')}>
            <Work exchange={exchange} />
          </Fold>
        </div>
      )}
      {steps.map(({ callId, done, approval }) =>
        done?.view?.type === 'chart' ? (
          <ChartCard key={callId} view={done.view} />
        ) : (
          approval && <Approval key={callId} {...{ chatId, callId, approval, done }} isOver={Boolean(ending)} />
        ),
      )}
      {ending ? (
        <>
          <Ending ending={ending} onAskAgain={onAsk && (() => onAsk(started.question))}>
            <AnswerText ending={ending} steps={chatSteps} />
          </Ending>
          <Footer exchange={exchange} ending={ending} />
        </>
      ) : (
        <Progress draft={draft} isStepping={steps.some(({ done }) => !done)} />
      )}
    </article>
  )
}

function Progress({ draft, isStepping }: { draft: ChatDraft | null; isStepping: boolean }): ReactNode {
  if (isStepping) return null
  const [said, answer] = [withoutPlan(draft?.text ?? ''), withoutPlan(draft?.answer ?? '')]
  return (
    <>
      {said && <p className="work-said">{said}</p>}
      <p className="exchange-status">
        <span className="live-dot" />
        {answer ? 'Draft, not checked yet' : 'Thinking…'}
      </p>
      {answer && <DraftText text={answer} />}
    </>
  )
}

function Footer({ exchange, ending }: { exchange: Exchange; ending: EventOf<'ended'> }): ReactNode {
  const { started, tokens } = exchange
  const steps = stepsOf(exchange).length
  const facts = [
    // An answer that was cut off is only closed when it is next read.
    !ending.cutOff && formatDuration(ending.at - started.at),
    steps > 0 && formatCount(steps, 'step'),
    tokens && formatCount(tokens, 'token'),
  ]
  const absolute = (): string =>
    ending.answer.replace(/\]\((?=\/(turns|sessions|issues|rules)\/)/g, `](${location.origin}`)
  return (
    <footer className="exchange-footer">
      <span className="truncate" title={`${started.model}, ${new Date(started.at).toLocaleString()}`}>
        {facts.filter(Boolean).join(' · ')}
      </span>
      {started.traceId && (
        <Link
          to="/turns/$turnId"
          params={{ turnId: started.traceId }}
          search={{ project: 'tracehound' }}
          className="button"
          data-variant="icon"
          aria-label="Open this answer's trace"
          title="Open this answer's trace"
        >
          <ListTree size={14} />
        </Link>
      )}
      <CopyButton text={absolute} label="Copy the answer" />
    </footer>
  )
}
