import type { ReactNode } from 'react'
import { SpanLink } from '../spans/SpanLink.tsx'
import { Badge } from '../ui/Badge.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import type { ModelEntry, Step } from './entries.ts'
import { MessageRow } from './MessageRow.tsx'
import { RuleBadges } from './RuleBadges.tsx'
import { ToolRow } from './ToolRow.tsx'

export function StepRow({ step }: { step: Step }): ReactNode {
  if (step.type === 'message') return <MessageRow entry={step} />
  return step.type === 'tool' ? <ToolRow entry={step} /> : <ModelRow entry={step} />
}

function ModelRow({ entry: { call, span, findings } }: { entry: ModelEntry }): ReactNode {
  return (
    <li className="call" data-tone={findings[0]?.severity}>
      <SpanLink span={span} className="call-line">
        <strong className="mono call-name truncate">{call.model ?? 'Model call'}</strong>
        <span className="mono muted truncate call-preview">
          {call.error ?? `${formatCount(call.inputTokens)} tokens in, ${formatCount(call.outputTokens)} out`}
        </span>
        {call.failed && <Badge tone="high">failed</Badge>}
        <RuleBadges findings={findings} />
        <span className="duration">{formatDuration(call.durationMs)}</span>
      </SpanLink>
    </li>
  )
}
