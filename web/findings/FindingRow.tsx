import './findings.css'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { useSelect, useTrace } from '../trace/context.ts'
import { toneOf } from '../trace/marks.ts'
import { Badge, RuleBadge } from '../ui/Badge.tsx'
import { excerpt } from '../ui/format.ts'
import { ModelMark } from './ModelMark.tsx'
import { wastePhrase } from './waste.ts'

/** Above a turn's transcript. It leads to the spans that prove it. */
export function FindingRow({ finding }: { finding: Finding }): ReactNode {
  const { rule, severity, message, turnId, findingId, muted, mark, model } = finding
  const select = useSelect()
  const isCurrent = useTrace().selection?.finding?.findingId === findingId
  const waste = wastePhrase(finding)
  return (
    <button
      type="button"
      className="finding-row"
      title="Show what proves it"
      aria-pressed={isCurrent}
      data-tone={toneOf([finding]) ?? 'neutral'}
      onClick={() => select({ turn: turnId, finding: findingId })}
    >
      <span className="rule-badges">
        {toneOf([finding]) ? <RuleBadge rule={rule} severity={severity} /> : <Badge>{rule}</Badge>}
        {model && <ModelMark model={model} />}
        {(muted || mark === 'wrong') && <Badge>{muted ? 'muted' : 'marked wrong'}</Badge>}
      </span>
      <span className="finding-message" dir="auto">
        {excerpt(message, 400)}
      </span>
      {waste && <span className="muted finding-cost">{waste} wasted</span>}
    </button>
  )
}
