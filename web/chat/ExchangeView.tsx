import './exchange.css'
import type { ReactNode } from 'react'
import type { ChatDraft } from '../../api/types.ts'
import type { Label } from '../data/chats.ts'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { AnswerText, DraftText } from './AnswerText.tsx'
import { Approval } from './Approval.tsx'
import { Ending } from './Ending.tsx'
import { type Exchange, type Step, stepsOf, withoutPlan } from './exchanges.ts'
import { Footer } from './Footer.tsx'
import { ChartCard } from './views.tsx'
import { Work } from './Work.tsx'

interface ExchangeViewProps {
  chatId: string
  exchange: Exchange
  label: Label | undefined
  /** A figure can come from an earlier answer's step. */
  chatSteps: Step[]
  draft: ChatDraft | null
  onAsk: ((question: string) => void) | undefined
}

export function ExchangeView({ chatId, exchange, label, chatSteps, draft, onAsk }: ExchangeViewProps): ReactNode {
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
          <Footer {...{ chatId, exchange, ending, label, onAsk }} />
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
