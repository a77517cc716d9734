import type { ReactNode } from 'react'
import { useSpan } from '../data/turns.ts'
import type { SpanOutline } from '../data/types.ts'
import { JsonTree } from '../payload/JsonTree.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { excerpt, formatDuration } from '../ui/format.ts'
import { Loaded } from '../ui/states.tsx'

/** The span as it was sent. */
export function Attributes({ span }: { span: SpanOutline }): ReactNode {
  return (
    <Loaded query={useSpan(span)}>
      {({ attributes, resource, name, traceId, spanId, parentSpanId, status, statusMessage, scope, extras }) => (
        <>
          <Values label="Attributes" values={attributes} />
          <Values label="Resource" values={resource} />
          <Values
            label="Span"
            values={{ name, traceId, spanId, parentSpanId, status, statusMessage, scope, ...extras }}
          />
        </>
      )}
    </Loaded>
  )
}

/** When `quiet`, it says nothing of there being none. */
export function Events({ span, quiet = false }: { span: SpanOutline; quiet?: boolean }): ReactNode {
  return (
    <Loaded query={useSpan(span)}>
      {({ events, startTime }) =>
        events.length === 0 ? (
          !quiet && <p className="muted">This span has no events or log records.</p>
        ) : (
          <CappedList label="Events" className="detail-parts" items={[...events.entries()]} step={20}>
            {([index, { name, timeNs, attributes, body = null }]) => (
              <li key={index}>
                <Values
                  label={excerpt(name, 200) || (body === null ? 'Event' : 'Log record')}
                  note={offsetOf(timeNs, startTime)}
                  values={body === null ? attributes : { body, attributes }}
                />
              </li>
            )}
          </CappedList>
        )
      }
    </Loaded>
  )
}

function offsetOf(timeNs: string, startTime: number): string {
  const ms = Number(timeNs) / 1e6 - startTime
  return startTime > 0 && ms > -0.001 ? `after ${formatDuration(Math.max(0, ms))}` : ''
}

function Values({ label, note, values }: { label: string; note?: string; values: object }): ReactNode {
  const isEmpty = Object.keys(values).length === 0
  return (
    <div className="payload">
      <header>
        <h3>{label}</h3>
        <span className="muted">{note}</span>
        {!isEmpty && <CopyButton text={() => JSON.stringify(values, null, 2)} label={`Copy ${label}`} />}
      </header>
      {isEmpty ? <p className="muted">None</p> : <JsonTree value={values} label={label} />}
    </div>
  )
}
