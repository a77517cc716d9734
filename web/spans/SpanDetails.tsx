import { type ReactNode, useState } from 'react'
import type { Json, SpanDetail } from '../../api/types.ts'
import { CappedList } from '../ui/CappedList.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatDuration } from '../ui/format.ts'
import { indentJson } from '../ui/json.ts'
import { LongText } from '../ui/LongText.tsx'
import { Switch } from '../ui/Switch.tsx'
import { Time } from '../ui/Time.tsx'

export function SpanDetails({ span }: { span: SpanDetail }): ReactNode {
  const [indented, setIndented] = useState(false)
  const { traceId, spanId, parentSpanId, scope, extras } = span
  return (
    <div className="span-details">
      <Facts
        facts={{
          Kind: span.kind,
          Status: span.status,
          Started: <Time ms={span.startTime} />,
          Duration: formatDuration(span.durationMs),
        }}
      />
      {span.statusMessage && (
        <div className="notice" data-tone={span.status === 'error' ? 'high' : 'neutral'}>
          <LongText code text={span.statusMessage} />
        </div>
      )}
      <section>
        <header>
          <h3>Attributes</h3>
          <Switch checked={indented} onChange={setIndented}>
            Indent JSON
          </Switch>
        </header>
        <Values values={span.attributes} indented={indented} />
      </section>
      {span.events.length > 0 && (
        <section>
          <h3>Events</h3>
          <CappedList items={[...span.events.entries()]} step={20} className="span-events">
            {([index, { name, timeNs, attributes }]) => (
              <li key={index}>
                <h4>
                  {name} <span className="duration">{offsetOf(timeNs, span.startTime)}</span>
                </h4>
                <Values values={attributes} indented={indented} />
              </li>
            )}
          </CappedList>
        </section>
      )}
      <section>
        <h3>Resource</h3>
        <Values values={span.resource} indented={indented} />
      </section>
      <section>
        <h3>Span</h3>
        <Values values={{ traceId, spanId, parentSpanId, scope, ...extras }} indented={indented} />
      </section>
    </div>
  )
}

function offsetOf(timeNs: string, startTime: number): string {
  const ms = Number(timeNs) / 1e6 - startTime
  return startTime > 0 && ms >= 0 ? `after ${formatDuration(ms)}` : ''
}

function Values({
  values,
  indented,
}: {
  values: Record<string, Json | object | undefined>
  indented: boolean
}): ReactNode {
  const entries = Object.entries(values)
  if (entries.length === 0) return <p className="muted">None</p>
  return (
    <CappedList items={entries} step={200} className="values">
      {([key, value]) => {
        const text = typeof value === 'string' ? value : JSON.stringify(value)
        return (
          <li key={key}>
            <span className="mono muted">{key}</span>
            <LongText code text={indented ? indentJson(text) : text} />
          </li>
        )
      }}
    </CappedList>
  )
}
