import { Link } from '@tanstack/react-router'
import { ListTree, Timer } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Label } from '../data/chats.ts'
import { OWN_PROJECT } from '../data/projects.ts'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { PAGES } from './AnswerLink.tsx'
import { type EventOf, type Exchange, stepsOf } from './exchanges.ts'
import { Verdict } from './Verdict.tsx'

/** From here on an answer offers to explain its time. */
const SLOW_MS = 20_000
const WHY_SLOW = 'Why did you take so long?'

interface FooterProps {
  chatId: string
  exchange: Exchange
  ending: EventOf<'ended'>
  label: Label | undefined
  onAsk: ((question: string) => void) | undefined
}

export function Footer({ chatId, exchange, ending, label, onAsk }: FooterProps): ReactNode {
  const { started, tokens, waitedMs } = exchange
  const turnId = started.traceId
  const steps = stepsOf(exchange).length
  // An answer that was cut off is only closed when it is next read.
  const durationMs = ending.cutOff ? null : ending.at - started.at
  const facts = [
    durationMs !== null && formatDuration(durationMs),
    steps > 0 && formatCount(steps, 'step'),
    tokens && formatCount(tokens, 'token'),
  ]
  const absolute = (): string =>
    ending.answer.replace(new RegExp(String.raw`\]\((?=/(${PAGES})/)`, 'g'), `](${location.origin}`)
  const footer = (thumbs: ReactNode): ReactNode => (
    <footer className="exchange-footer">
      <span className="truncate" title={`${started.model}, ${new Date(started.at).toLocaleString()}`}>
        {facts.filter(Boolean).join(' · ')}
      </span>
      {thumbs}
      {turnId && (
        <Link
          to="/turns/$turnId"
          params={{ turnId }}
          search={{ project: OWN_PROJECT }}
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
  if (!turnId) return footer(null)

  const isSlow = (durationMs ?? 0) - waitedMs >= SLOW_MS && started.question !== WHY_SLOW
  return (
    <>
      <Verdict {...{ chatId, turnId, label }}>{footer}</Verdict>
      {isSlow && onAsk && (
        <div className="actions">
          <Button onClick={() => onAsk(WHY_SLOW)}>
            <Timer size={14} />
            {WHY_SLOW}
          </Button>
        </div>
      )}
    </>
  )
}
