import { isObject, type Json } from '../../store/json.ts'
import { asMessage, field, type Wire } from '../otlp/values.ts'
import { ForeignError } from './document.ts'
import { fromJaeger, isJaeger } from './jaeger.ts'
import { fromTempo, withScopes } from './tempo.ts'

/** One JSON document of any shape that is known, as an OTLP request. Null for a signal that is not stored. */
export function fromJson(json: Json): Wire | null {
  const document = asMessage(json, 'a request')
  const has = (...names: string[]): boolean => names.some((name) => field(document, name) !== undefined)
  if (has('resourceSpans', 'resourceLogs')) return withScopes(document)
  if (has('resourceMetrics', 'resourceProfiles')) return null
  if (Object.keys(document).length === 0) return document
  const request = fromTempo(document) ?? (isJaeger(document) ? fromJaeger(document) : undefined)
  if (request) return request
  throw new ForeignError(explain(document))
}

function explain(document: Wire): string {
  const firstOf = (name: string): unknown => [document[name]].flat()[0]
  if ([document, firstOf('spans'), firstOf('data')].some(isBareSpan)) {
    return 'a dump of spans, which is not OTLP: it has no "resourceSpans" around them. Record them with an OTLP exporter, sending to Tracehound or to the Collector\'s file exporter'
  }
  const hit = firstOf('traces')
  if (isObject(hit) && 'traceID' in hit) {
    return "the result of a search in Tempo, which does not hold whole traces. Fetch each from Tempo's /api/traces/ID"
  }
  return 'JSON with no "resourceSpans", so not traces'
}

/** As console exporters, Zipkin and many scripts write them. */
function isBareSpan(value: unknown): boolean {
  if (!isObject(value) || !('name' in value)) return false
  return [value, value.context].some((holder) => isObject(holder) && field(holder, 'traceId') !== undefined)
}
