import { Check, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { RuleDraft } from '../../api/types.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { Badge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { excerpt, formatCount, formatPercent } from '../ui/format.ts'

type Backtest = RuleDraft['backtest']

const SHOWN = 5

/** What code found when it ran a draft's SQL. No model has a say in it. */
export function DraftBacktest({ backtest }: { backtest: Backtest }): ReactNode {
  const { prompting, others, otherTurns, healthy } = backtest
  const missedFirst = prompting.toSorted((a, b) => Number(a.caught) - Number(b.caught))
  const otherTurnsListed = new Set(others.map(({ turnId }) => turnId)).size
  return (
    <>
      <p role="status">{verdictOf(backtest)}</p>
      {healthy > 0 && (
        <p className="notice" data-tone="medium">
          It matches {formatCount(healthy, 'turn')} that a model read as healthy. Either the rule is too wide or the
          model missed something: look at the matches before you accept it.
        </p>
      )}
      {prompting.length > 0 && (
        <div>
          <h4>Turns that prompted it, in the model's words</h4>
          <CappedList className="draft-matches" label="Turns that prompted it" items={missedFirst} step={SHOWN}>
            {(match) => (
              <Match key={match.turnId} match={match}>
                <Badge tone={match.caught ? 'good' : 'medium'}>
                  {match.caught ? <Check size={12} /> : <X size={12} />}
                  {match.caught ? 'caught' : 'missed'}
                </Badge>
              </Match>
            )}
          </CappedList>
        </div>
      )}
      {others.length > 0 && (
        <div>
          <h4>
            Other matches
            {otherTurnsListed < otherTurns && `: the first ${otherTurnsListed} of ${formatCount(otherTurns, 'turn')}`}
          </h4>
          <CappedList className="draft-matches" label="Other matches" items={[...others.entries()]} step={SHOWN}>
            {([place, match]) => <Match key={place} match={match} />}
          </CappedList>
        </div>
      )}
    </>
  )
}

function Match({ match, children }: { match: Backtest['others'][number]; children?: ReactNode }): ReactNode {
  return (
    <li>
      {children}
      <EvidenceLink to={match}>{excerpt(match.message, 300) || 'No message'}</EvidenceLink>
      <span className="mono muted">{match.turnId.slice(0, 8)}</span>
    </li>
  )
}

function verdictOf({ prompting, turnsChecked, turnsMatched, otherTurns }: Backtest): string {
  const caught = prompting.filter((turn) => turn.caught).length
  const others = otherTurns === 0 ? 'no other' : formatCount(otherTurns, 'other')
  return [
    prompting.length > 0 &&
      `It catches ${formatCount(caught)} of ${formatCount(prompting.length, 'turn')} that prompted it, and ${others}.`,
    turnsChecked === 0
      ? 'There is no stored turn to try it on.'
      : `It matches ${formatCount(turnsMatched)} of the latest ${formatCount(turnsChecked, 'turn')} (${formatPercent(turnsMatched / turnsChecked)}).`,
  ]
    .filter(Boolean)
    .join(' ')
}
