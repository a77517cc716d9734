import { type ReactNode, useState } from 'react'
import type { ToolCall } from '../data/types.ts'
import { SpanLink } from '../spans/SpanLink.tsx'
import { Badge } from '../ui/Badge.tsx'
import { formatDuration } from '../ui/format.ts'
import { Icon } from '../ui/Icon.tsx'
import { indentJson } from '../ui/json.ts'
import { LongText } from '../ui/LongText.tsx'
import { CallPreview } from './CallPreview.tsx'
import type { ToolEntry } from './entries.ts'
import { RuleBadges } from './RuleBadges.tsx'

export function ToolRow({ entry: { call, span, findings } }: { entry: ToolEntry }): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <li className="call" data-tool={call.tool} data-tone={findings[0]?.severity}>
      <div className="call-head">
        <button
          type="button"
          className="fold"
          aria-expanded={open}
          aria-label={`Arguments and result of ${call.tool}`}
          onClick={() => setOpen(!open)}
        >
          <Icon name="chevron" />
        </button>
        <SpanLink
          span={span}
          className="call-line"
          title={call.source === 'span' ? 'Show the span' : 'Show the model call that asked for it'}
        >
          <strong className="mono call-name truncate">{call.tool}</strong>
          <CallPreview call={call} />
          {call.failed && <Badge tone="high">failed</Badge>}
          <RuleBadges findings={findings} />
          <span className="duration">{formatDuration(call.durationMs)}</span>
        </SpanLink>
      </div>
      {open && <Payloads call={call} />}
    </li>
  )
}

function Payloads({ call }: { call: ToolCall }): ReactNode {
  return (
    <dl className="payloads">
      <Payload label="Arguments" text={call.arguments} />
      {(call.result !== null || !call.error) && <Payload label="Result" text={call.result} />}
      {call.error && call.error !== call.result && <Payload label="Error" text={call.error} />}
    </dl>
  )
}

function Payload({ label, text }: { label: string; text: string | null }): ReactNode {
  return (
    <div>
      <dt className="muted">{label}</dt>
      <dd>
        {text ? (
          <LongText code text={indentJson(text)} />
        ) : (
          <span className="muted">{text === null ? 'Not recorded' : 'Empty'}</span>
        )}
      </dd>
    </div>
  )
}
