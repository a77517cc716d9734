import type { ReactNode } from 'react'
import type { ToolCall } from '../data/types.ts'
import { Badge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { CallPreview } from './CallPreview.tsx'
import type { LoopEntry } from './entries.ts'
import { RuleBadges } from './RuleBadges.tsx'
import { StepRow } from './StepRow.tsx'

export function LoopRow({ loop: { calls, steps, findings } }: { loop: LoopEntry }): ReactNode {
  const [first] = calls
  const tools = [...new Set(calls.map((call) => call.tool))]
  const alike = first && tools.length === 1 && calls.every((call) => call.arguments === first.arguments)
  const summary = (
    <span className="call-line">
      <strong className="mono call-name truncate">{tools.join(', ')}</strong>
      <strong className="times">×{formatCount(calls.length)}</strong>
      {alike ? <CallPreview call={first} /> : <span className="muted call-preview">with differing arguments</span>}
      {calls.every((call) => call.failed) && <Badge tone="high">failed</Badge>}
      <RuleBadges findings={findings} />
      <span className="duration" title="The calls' own time, added up">
        {formatDuration(totalMs(calls))}
      </span>
    </span>
  )
  return (
    <li className="call loop" data-tone={findings[0]?.severity}>
      <Fold summary={summary}>
        <CappedList className="transcript" items={steps} step={100}>
          {(step) => <StepRow key={step.key} step={step} />}
        </CappedList>
      </Fold>
    </li>
  )
}

function totalMs(calls: ToolCall[]): number | null {
  return calls.reduce<number | null>(
    (sum, { durationMs }) => (sum === null || durationMs === null ? null : sum + durationMs),
    0,
  )
}
