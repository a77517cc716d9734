import type { ReactNode } from 'react'
import { SpanLink } from '../spans/SpanLink.tsx'
import { Badge } from '../ui/Badge.tsx'
import { formatDuration } from '../ui/format.ts'
import type { FailedModelEntry, Step } from './entries.ts'
import { MessageRow } from './MessageRow.tsx'
import { ToolRow } from './ToolRow.tsx'

export function StepRow({ step }: { step: Step }): ReactNode {
  if (step.type === 'message') return <MessageRow entry={step} />
  return step.type === 'tool' ? <ToolRow entry={step} /> : <FailedModelRow entry={step} />
}

function FailedModelRow({ entry: { call, span } }: { entry: FailedModelEntry }): ReactNode {
  return (
    <li className="call">
      <SpanLink span={span} className="call-line">
        <strong className="mono call-name truncate">{call.model ?? 'Model call'}</strong>
        <span className="mono muted truncate call-preview">{call.error}</span>
        <Badge tone="high">failed</Badge>
        <span className="duration">{formatDuration(call.durationMs)}</span>
      </SpanLink>
    </li>
  )
}
