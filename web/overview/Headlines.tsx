import { Link } from '@tanstack/react-router'
import { ArrowDown, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import { keysOf } from '../charts/period.ts'
import { atLeast } from '../charts/series.ts'
import type { Overview } from '../data/overview.ts'
import { usePageSearch } from '../search.ts'
import { UNKNOWN } from '../ui/format.ts'
import { describePeriod } from '../ui/time-range.ts'
import { MEASURES, type Measure } from './measures.ts'

type Periods = Pick<Overview, 'totals' | 'previous'>

export function Headlines({ totals, previous }: Periods): ReactNode {
  const { project } = usePageSearch()
  return (
    <ul className="card headlines" aria-label="Headline figures">
      {MEASURES.map((measure) => {
        const value = measure.value(totals)
        const missing = measure.missing?.(totals)
        return (
          <li key={measure.title}>
            <Link to="/sessions" search={{ project, ...keysOf(totals), ...measure.sessions }}>
              <span className="muted">{measure.headline ?? measure.title}</span>
              <strong className={value === null ? 'muted' : undefined}>
                {value === null ? UNKNOWN : atLeast(measure.format(value), missing !== undefined)}
              </strong>
              {missing ? (
                <span className="headline-note" data-tone="medium">
                  {value === null ? missing : `Partial: ${missing}`}
                </span>
              ) : (
                <Change measure={measure} totals={totals} previous={previous} />
              )}
            </Link>
          </li>
        )
      })}
    </ul>
  )
}

/** The earlier figure is always named, since a change from next to nothing looks dramatic. */
function Change({ measure, totals, previous }: Periods & { measure: Measure }): ReactNode {
  const title = `The period before: ${describePeriod(previous)}`
  const [now, before] = [measure.value(totals), measure.value(previous)]
  const say = (text: string): ReactNode => (
    <span className="muted" title={title}>
      {text}
    </span>
  )
  if (previous.turns === 0) return say('No turns before')
  if (now === null || before === null || measure.missing?.(previous)) return say('Nothing to compare')
  if (measure.format(now) === measure.format(before)) return say('As before')

  const Arrow = now > before ? ArrowUp : ArrowDown
  const tone = now > before ? 'high' : 'good'
  return (
    <span className="muted" title={title}>
      <span className="headline-note" data-tone={measure.lessIsBetter ? tone : 'neutral'}>
        <Arrow size={12} />
        <span className="visually-hidden">{now > before ? 'up ' : 'down '}</span>
        {describeStep(now, before, measure.isRate)}
      </span>{' '}
      from {measure.format(before)}
    </span>
  )
}

function describeStep(now: number, before: number, isRate = false): string {
  const round = (value: number): string => Math.abs(value).toFixed(Math.abs(value) < 9.95 ? 1 : 0)
  if (isRate) return `${round((now - before) * 100)} pt`
  if (before === 0) return ''
  return now >= 3 * before ? `×${round(now / before)}` : `${round((now / before - 1) * 100)}%`
}
