import { type ReactNode, useEffect, useRef } from 'react'
import type { Backtest } from '../../api/types.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Problem } from '../ui/states.tsx'

interface BacktestResultProps {
  result: Backtest
  /** The project of a drafted rule, whose findings all join one issue. */
  onlyIn: string | undefined
  isStale: boolean
}

export function BacktestResult({ result, onlyIn, isStale }: BacktestResultProps): ReactNode {
  const { turnsChecked, turnsMatched, issues, examples, failure } = result
  const outcome = onlyIn ? ` in ${onlyIn}` : `, and would raise ${formatCount(issues.length, 'issue')}`
  const verdict = useRef<HTMLParagraphElement>(null)
  // It comes below the form, often off the screen.
  useEffect(() => {
    verdict.current?.scrollIntoView({ block: 'center' })
  }, [])
  return (
    <Section title="Test result" note={isStale ? 'The SQL has changed since this test' : 'Nothing was saved'}>
      <p ref={verdict} role="status">
        {turnsChecked === 0
          ? 'The SQL is valid, but there is no stored turn to try it on.'
          : `It matches ${formatCount(turnsMatched)} of ${formatCount(turnsChecked, 'turn')}${outcome}.`}
      </p>
      {failure && (
        <Problem error={`It failed on ${formatCount(failure.turns, 'turn')}: ${failure.error}`} hint={failure.hint} />
      )}
      {issues.length > 0 && !onlyIn && (
        <>
          <h3>Issues that it would raise</h3>
          <CappedList className="rows" items={issues} step={10}>
            {({ groupBy, turns }) => (
              <li key={JSON.stringify(groupBy)}>
                <bdi className="row-main">{excerpt(groupBy.join(', '), 200) || 'All its findings'}</bdi>
                <span className="muted">{formatCount(turns, 'turn')}</span>
              </li>
            )}
          </CappedList>
        </>
      )}
      {examples.length > 0 && (
        <>
          <h3>Examples, which open in a new tab</h3>
          <CappedList className="rows" items={[...examples.entries()]} step={10}>
            {([place, match]) => (
              <li key={place}>
                <span className="row-main">
                  <EvidenceLink to={match} target="_blank">
                    {match.message || 'No message'}
                  </EvidenceLink>
                </span>
                <span className="mono muted">{match.turnId.slice(0, 8)}</span>
              </li>
            )}
          </CappedList>
        </>
      )}
    </Section>
  )
}
