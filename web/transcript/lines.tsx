import { ChevronRight, Sparkles, Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import { RuleBadges } from '../findings/RuleBadges.tsx'
import { Highlighted } from '../payload/Highlighted.tsx'
import { lineOf } from '../payload/line.ts'
import type { LoopEntry, ModelEntry, ToolEntry } from '../trace/entries.ts'
import { Badge } from '../ui/Badge.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { describeLoop } from './loop.ts'

export function ToolLine({ entry: { call, findings } }: { entry: ToolEntry }): ReactNode {
  const outcome = (call.failed && call.error) || call.result
  return (
    <>
      <Wrench size={14} data-kind="tool" />
      <strong className="mono call-name truncate">{call.tool}</strong>
      <span className="mono muted call-preview">
        {call.arguments && (
          <span className="truncate">
            <Highlighted text={lineOf(call.arguments)} />
          </span>
        )}
        {outcome && (
          <span className="truncate">
            → <Highlighted text={lineOf(outcome)} />
          </span>
        )}
      </span>
      {call.failed && <Badge tone="high">failed</Badge>}
      <RuleBadges findings={findings} />
      {call.durationMs !== null && <span className="duration">{formatDuration(call.durationMs)}</span>}
    </>
  )
}

export function ModelLine({ entry: { call, findings } }: { entry: ModelEntry }): ReactNode {
  const { inputTokens, outputTokens } = call
  const tokens = inputTokens === null ? '' : `${formatCount(inputTokens)} tokens in, ${formatCount(outputTokens)} out`
  return (
    <>
      <Sparkles size={14} data-kind="model" />
      <strong className="mono call-name truncate">{call.model ?? 'Model call'}</strong>
      {call.isAside && <span className="muted">side call</span>}
      <span className="mono muted call-preview">
        <span className="truncate">{call.error ?? tokens}</span>
      </span>
      {call.failed && <Badge tone="high">failed</Badge>}
      <RuleBadges findings={findings} />
      <span className="duration">{formatDuration(call.durationMs)}</span>
    </>
  )
}

export function LoopLine({ entry }: { entry: LoopEntry }): ReactNode {
  const { tools, facts } = describeLoop(entry)
  return (
    <>
      <ChevronRight size={14} className="turning" />
      <span className="loop-summary">
        <strong className="mono">
          {tools} ×{formatCount(entry.calls.length)}
        </strong>
        , {facts.join(', ')}
      </span>
      <RuleBadges findings={entry.findings} most={1} />
    </>
  )
}
