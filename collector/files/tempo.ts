import { isObject } from '../../store/json.ts'
import { children, field, type Wire } from '../otlp/values.ts'

/**
 * Tempo's traces are OTLP under other names: `batches` in its first API and in Grafana's download, and inside `trace`
 * in its second. Jaeger's third API has `result` in that place.
 */
export function fromTempo(document: Wire): Wire | undefined {
  for (const holder of [document, document.trace, document.result]) {
    const resourceSpans = isObject(holder) && (field(holder, 'batches') ?? field(holder, 'resourceSpans'))
    if (Array.isArray(resourceSpans)) return withScopes({ resourceSpans })
  }
  return undefined
}

/** Early OTLP called a scope an instrumentation library, and Grafana still does. */
export function withScopes(request: Wire): Wire {
  const renamed = (signal: 'Spans' | 'Logs'): Wire[] =>
    children(request, `resource${signal}`).map((group) => ({
      resource: field(group, 'resource'),
      [`scope${signal}`]: [
        ...children(group, `scope${signal}`),
        ...children(group, `instrumentationLibrary${signal}`).map((old) => ({
          scope: field(old, 'instrumentationLibrary'),
          ...old,
        })),
      ],
    }))
  return { resourceSpans: renamed('Spans'), resourceLogs: renamed('Logs') }
}
