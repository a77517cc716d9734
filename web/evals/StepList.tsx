import './step-list.css'
import { Repeat, Wrench } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { Json, Step } from '../../api/types.ts'
import { lineOf } from '../payload/line.ts'
import { Payload } from '../payload/Payload.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { type Run, runsOf } from './step-runs.ts'

interface StepListProps {
  steps: Step[]
  /** The index of a step to mark, which is never folded away. */
  highlight?: number | undefined
}

const SPEAKERS = { system: 'System', user: 'User', assistant: 'Agent' }
const SHORT = 500
const PAGE = 100

/** A compact transcript. Loops, payloads and long texts are folded. */
export function StepList({ steps, highlight }: StepListProps): ReactNode {
  const runs = useMemo(() => runsOf(steps, highlight), [steps, highlight])
  if (steps.length === 0) return <p className="muted">No steps.</p>
  return <Rows steps={steps} runs={runs} highlight={highlight} />
}

function Rows({ steps, runs, highlight }: StepListProps & { runs: Run[] }): ReactNode {
  const [most, setMost] = useState(PAGE)
  const shown = Math.max(most, runs.findIndex(({ start }) => start === highlight) + 1)
  return (
    <ol className="step-list">
      {runs.slice(0, shown).map((run) => (
        <li key={run.start} data-highlight={run.start === highlight || undefined}>
          {run.times > 1 ? <Loop steps={steps} run={run} /> : <One step={steps[run.start]} />}
        </li>
      ))}
      {runs.length > shown && (
        <li>
          <button type="button" className="link" onClick={() => setMost(shown + 5 * PAGE)}>
            Show more ({formatCount(runs.length - shown)} left)
          </button>
        </li>
      )}
    </ol>
  )
}

function Loop({ steps, run: { start, period, times } }: { steps: Step[]; run: Run }): ReactNode {
  const within = steps.slice(start, start + period * times)
  const calls = within.slice(0, period).filter((step) => step.role === 'tool')
  const failed = within.filter((step) => step.role === 'tool' && step.failed).length
  const summary = (
    <>
      <Repeat size={14} />
      <span className="mono step-list-tool truncate">{calls.map(({ tool }) => tool).join(', ')}</span>
      <Badge tone="medium">×{formatCount(times)}</Badge>
      {failed > 0 && <Badge tone="high">{formatCount(failed)} failed</Badge>}
      <span className="mono muted step-list-line truncate">{lineOf(textOf(calls[0]?.arguments ?? '') ?? '')}</span>
    </>
  )
  return (
    <Fold summary={summary}>
      <Rows steps={within} runs={within.map((_, index) => ({ start: index, period: 1, times: 1 }))} />
    </Fold>
  )
}

function One({ step }: { step: Step | undefined }): ReactNode {
  if (step?.role !== 'tool') return step && <Said speaker={SPEAKERS[step.role]} text={step.text} />
  const [given, result] = [textOf(step.arguments), textOf(step.result)]
  const summary = (
    <>
      <Wrench size={14} />
      <span className="mono step-list-tool truncate">{step.tool}</span>
      {step.failed && <Badge tone="high">failed</Badge>}
      <span className="mono muted step-list-line truncate">
        {lineOf(given ?? '', 100)}
        {result !== null && ` → ${lineOf(result)}`}
      </span>
    </>
  )
  return (
    <Fold summary={summary}>
      <div className="step-list-payloads">
        <Payload label="Arguments" text={given} />
        <Payload label="Result" text={result} />
      </div>
    </Fold>
  )
}

function Said({ speaker, text }: { speaker: string; text: string }): ReactNode {
  const [isWhole, setWhole] = useState(false)
  const start = text.slice(0, SHORT).split('\n').slice(0, 8).join('\n').toWellFormed()
  const isLong = text.length > start.length + 40
  return (
    <div className="step-list-said" data-speaker={speaker}>
      <span className="muted">{speaker}</span>
      <div>
        <p dir="auto">{isLong && !isWhole ? `${start.trimEnd()}…` : text || <span className="muted">Empty</span>}</p>
        {isLong && (
          <button type="button" className="link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
            {isWhole ? 'Show less' : `Show all ${formatCount(text.length, 'character')}`}
          </button>
        )}
      </div>
    </div>
  )
}

function textOf(value: Json): string | null {
  return value === null || typeof value === 'string' ? value : JSON.stringify(value)
}
