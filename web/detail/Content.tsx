import type { ReactNode } from 'react'
import { useSpanContent, useToolCall } from '../data/turns.ts'
import type { SpanOutline } from '../data/types.ts'
import { Payload } from '../payload/Payload.tsx'
import { TextBlocks } from '../payload/TextBlocks.tsx'
import type { Selection } from '../trace/selection.ts'
import { Loaded } from '../ui/states.tsx'
import { Conversation } from './Conversation.tsx'
import { Attributes, Events } from './Raw.tsx'

export function ToolContent({ span, callId }: { span: SpanOutline; callId: string }): ReactNode {
  return (
    <Loaded query={useToolCall(span.traceId, callId)}>
      {({ arguments: args, result, failed, error, source }) => (
        <>
          {failed && <Failed error={error} />}
          <Payload label="Arguments" text={args} />
          {(result !== null || !failed) && <Payload label="Result" text={result} />}
          {source === 'span' && span.status === 'error' && <Events span={span} quiet />}
        </>
      )}
    </Loaded>
  )
}

export function SpanContent({ selection: { span, entry } }: { selection: Selection }): ReactNode {
  const message = entry?.type === 'message' && entry.span === span ? entry.message : undefined
  return (
    <Loaded query={useSpanContent(span)}>
      {({ input, output, error }) => (
        <>
          {error !== null && <Failed error={error} />}
          {input.length + output.length > 0 ? (
            <Conversation input={input} output={output} wanted={message} />
          ) : (
            <>
              <p className="muted">This span records no input or output.</p>
              <Attributes span={span} />
            </>
          )}
          {error !== null && <Events span={span} quiet />}
        </>
      )}
    </Loaded>
  )
}

function Failed({ error }: { error: string | null }): ReactNode {
  return (
    <div className="notice" data-tone="high">
      <strong>Failed</strong>
      {error && <TextBlocks text={error} label="Error" prose />}
    </div>
  )
}
