import './findings.css'
import { Link } from '@tanstack/react-router'
import { ChevronDown, ChevronUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { usePageSearch } from '../search.ts'
import { useSelect } from '../trace/context.ts'
import { toneOf } from '../trace/marks.ts'
import { proofsOf, type Selection } from '../trace/selection.ts'
import { Badge, RuleBadge } from '../ui/Badge.tsx'
import { IconButton } from '../ui/Button.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { MarkButtons } from './MarkButtons.tsx'
import { ModelMark } from './ModelMark.tsx'
import { wastePhrase } from './waste.ts'

/** Beside a span. It steps from that span through the others of the finding. */
export function FindingCard({ finding, at }: { finding: Finding; at: Selection }): ReactNode {
  const { rule, severity, message, issueId, muted, model } = finding
  const { project } = usePageSearch()
  const { isReplay } = at.story.detail
  const waste = wastePhrase(finding)
  return (
    <div className="finding" data-tone={toneOf([finding]) ?? 'neutral'}>
      <div className="finding-line">
        <RuleBadge rule={rule} severity={severity} />
        {model && <ModelMark model={model} />}
        {muted && <Badge>muted</Badge>}
        <span className="muted finding-waste">{waste && `${waste} wasted`}</span>
        {!isReplay && <MarkButtons finding={finding} />}
      </div>
      <p dir="auto">{excerpt(message, 600)}</p>
      <div className="finding-line">
        <Stepper finding={finding} at={at} />
        {!isReplay && (
          <Link to="/issues/$issueId" params={{ issueId }} search={{ project }} className="link">
            See the issue
          </Link>
        )}
      </div>
    </div>
  )
}

function Stepper({ finding, at: { story, span, call } }: { finding: Finding; at: Selection }): ReactNode {
  const select = useSelect()
  const proofs = proofsOf(story, finding)
  if (proofs.length < 2) return null
  const index = proofs.findIndex((proof) =>
    call && proof.item ? proof.item === call.callId : proof.span === span.spanId,
  )
  const go = (by: number) => (): void => select(proofs.at((index + by) % proofs.length) ?? {})
  return (
    <span className="stepper">
      <IconButton icon={ChevronUp} label="Previous span of this finding" onClick={go(-1)} />
      <IconButton icon={ChevronDown} label="Next span of this finding" onClick={go(1)} />
      {index >= 0 && `${formatCount(index + 1)} of `}
      {formatCount(proofs.length)}
    </span>
  )
}
