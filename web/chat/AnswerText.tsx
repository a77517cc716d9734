import './answer.css'
import { Database, X } from 'lucide-react'
import { type ComponentProps, createContext, type ReactNode, use, useEffect, useMemo, useRef, useState } from 'react'
import type { Components, Options } from 'react-markdown'
import { IconButton } from '../ui/Button.tsx'
import { Markdown } from '../ui/Markdown.tsx'
import { AnswerLink } from './AnswerLink.tsx'
import { markClaims } from './claims.ts'
import type { EventOf, Step } from './exchanges.ts'
import { Rerun, StepDetail } from './StepDetail.tsx'
import { nameOf } from './step-words.ts'

interface Opened {
  /** Among the claims. */
  index: number
  button: HTMLElement
}

const Figures = createContext<{ opened?: Opened | undefined; open?(opened: Opened | undefined): void }>({})

const CHECKED: Components = { a: AnswerLink, button: Figure }
const UNCHECKED: Components = { a: ({ children }) => children }

export function DraftText({ text }: { text: string }): ReactNode {
  return (
    <div className="answer muted">
      {/* A link shows as its words while its address is being written. */}
      <Markdown text={text.replace(/\[([^\]\n]*)\]\([^)\s]*$/, '$1')} components={UNCHECKED} />
    </div>
  )
}

export function AnswerText({
  ending: { answer, claims },
  steps,
}: {
  ending: EventOf<'ended'>
  steps: Step[]
}): ReactNode {
  const [opened, open] = useState<Opened>()
  const plugins = useMemo((): Options['rehypePlugins'] => [[markClaims, { source: answer, claims }]], [answer, claims])
  const figures = useMemo(() => ({ opened, open }), [opened])
  const claim = opened && claims[opened.index]
  const step = steps.find(({ callId }) => callId === claim?.callId)
  function close(): void {
    opened?.button.focus()
    open(undefined)
  }
  return (
    <div className="answer">
      <Figures value={figures}>
        <Markdown text={answer} components={CHECKED} rehypePlugins={plugins} />
      </Figures>
      {claim && step && (
        <Source key={opened.index} figure={answer.slice(claim.start, claim.end)} step={step} onClose={close} />
      )}
    </div>
  )
}

function Figure({ value, children }: ComponentProps<'button'>): ReactNode {
  const { opened, open } = use(Figures)
  const index = Number(value)
  const isOpen = opened?.index === index
  return (
    <button
      type="button"
      className="answer-figure"
      title="Show where this figure comes from"
      aria-expanded={isOpen}
      onClick={({ currentTarget }) => open?.(isOpen ? undefined : { index, button: currentTarget })}
    >
      {children ?? <Database size={12} />}
    </button>
  )
}

function Source({ figure, step, onClose }: { figure: string; step: Step; onClose(): void }): ReactNode {
  const card = useRef<HTMLElement>(null)
  useEffect(() => {
    card.current?.focus({ preventScroll: true })
    card.current?.scrollIntoView({ block: 'nearest' })
  }, [])
  return (
    <section
      ref={card}
      className="card answer-source"
      tabIndex={-1}
      aria-label={`The source of ${figure}`}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || document.querySelector('dialog:modal')) return
        event.preventDefault()
        onClose()
      }}
    >
      <header>
        <span className="truncate">
          <strong>{figure}</strong> <span className="muted">comes from this step:</span> {nameOf(step)}
        </span>
        <IconButton icon={X} label="Close the source" onClick={onClose} />
      </header>
      <StepDetail step={step} />
      {!step.done?.view && !step.approval && <Rerun step={step} />}
    </section>
  )
}
