import type { ReactNode } from 'react'
import type { ModelCall } from '../data/types.ts'
import { useSelect } from '../trace/context.ts'
import type { Selection } from '../trace/selection.ts'
import { Facts } from '../ui/Facts.tsx'
import { formatCount, formatDuration, formatUsd } from '../ui/format.ts'

const ENDINGS = { stop: null, tools: null, length: 'at the token limit', filtered: 'by a content filter' }

export function CallFacts({
  selection,
  modelCall,
}: {
  selection: Selection
  modelCall: ModelCall | undefined
}): ReactNode {
  const { story, span, call } = selection
  const { turn, modelCalls } = story.detail
  const select = useSelect()
  const { startTime, durationMs } = call ?? span
  const asker = call && modelCalls.find(({ callId }) => callId === call.requestedBy)
  const agent = (call ?? modelCall)?.agent ?? null
  return (
    <Facts
      facts={{
        Duration: formatDuration(durationMs),
        Start: span.startTime > 0 ? `+${formatDuration(startTime - turn.startTime)}` : null,
        Agent: agent === turn.agent ? null : agent,
        'Asked for by': asker ? (
          <button type="button" className="link" onClick={() => select({ turn: story.id, span: asker.spanId })}>
            {asker.model ?? 'the model'}
          </button>
        ) : null,
        ...(modelCall && {
          'Tokens in': formatCount(modelCall.inputTokens),
          Cached: modelCall.cachedInputTokens ? formatCount(modelCall.cachedInputTokens) : null,
          Out: formatCount(modelCall.outputTokens),
          Cost: formatUsd(modelCall.costUsd),
          Stopped: modelCall.finishReason && ENDINGS[modelCall.finishReason],
        }),
      }}
    />
  )
}
