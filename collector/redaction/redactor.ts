import { createHmac } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import { stableId } from '../../store/ids.ts'
import type { Span } from '../../store/span.ts'
import { OtlpRefusal } from '../otlp/reply.ts'
import { createMatcher } from './matcher.ts'
import { findSecrets, isSecretKey, type Match } from './secrets.ts'
import type { RedactionSettings } from './settings.ts'
import { type Rewrite, spanRewriter, throughEncodings } from './texts.ts'

export interface Redactor {
  /** The same list while redaction is off. `keepsProject`: it was named beside the spans, and not in them. */
  redact(spans: Span[], keepsProject: boolean): Promise<Span[]>
  /** What a text would be stored as. */
  redactText(text: string): Promise<string>
  close(): Promise<void>
}

export interface RedactorOptions {
  salt(): Promise<string>
  settings(): RedactionSettings
  onSlow(pattern: string): void
}

const MARKER = /\[redacted:[a-z\d-]{1,40}:[g-v]{12}\]/g
/** In one request. Each such text is withheld whole, and costs a second. */
const MAX_SLOW_TEXTS = 3
const SLICE_MS = 5
const BLANK: Span = {
  project: '',
  traceId: '',
  spanId: '',
  parentSpanId: null,
  name: '',
  kind: 'other',
  startNs: 0n,
  endNs: 0n,
  status: 'unset',
  statusMessage: null,
  attributes: {},
  events: [],
  resource: {},
  scope: '',
  extras: {},
}

export function createRedactor({ salt: loadSalt, settings, onSlow }: RedactorOptions): Redactor {
  const matcher = createMatcher()

  async function matchOwn(texts: string[], patterns: Record<string, string>): Promise<Map<string, Match[]>> {
    const found = new Map<string, Match[]>()
    for (let slowTexts = 0; ; slowTexts++) {
      const outcome = await matcher.match(texts, patterns)
      if (Array.isArray(outcome)) {
        for (const [index, matches] of outcome.entries()) if (matches[0]) found.set(texts[index] as string, matches)
        return found
      }
      onSlow(outcome.slow)
      if (slowTexts === MAX_SLOW_TEXTS) {
        const fix = 'Simplify it under redact.patterns in the config file'
        throw new OtlpRefusal(503, `The pattern ${outcome.slow} is too slow, so nothing was stored. ${fix}.`)
      }
      const [text = ''] = texts.splice(outcome.index, 1)
      found.set(text, [[0, text.length, 'slow-pattern']])
    }
  }

  async function redact(spans: Span[], keepsProject: boolean): Promise<Span[]> {
    const { secrets, patterns } = settings()
    const hasPatterns = Object.keys(patterns).length > 0
    if (!secrets && !hasPatterns) return spans
    const salt = await loadSalt().catch(() => {
      throw new OtlpRefusal(503, "Redaction could not be set up in the server's data folder. Send the request again.")
    })
    const digest = (text: string): string => createHmac('sha256', salt).update(text).digest('hex')

    const rewriteAll = (plain: Rewrite): Promise<Span[]> => {
      const rewrite = throughEncodings(plain, (key) => secrets && isSecretKey(key))
      const rewriteSpan = spanRewriter(rewrite)
      return inSlices(spans, (span) => ({
        ...rewriteSpan(span),
        project: keepsProject ? span.project : rewrite(span.project),
      }))
    }

    let own = new Map<string, Match[]>()
    if (hasPatterns) {
      const texts = new Set<string>()
      await rewriteAll((text) => {
        texts.add(text)
        return text
      })
      own = await matchOwn([...texts], patterns)
    }
    const redacted = await rewriteAll((text, key) => {
      const matches = [...(secrets ? findSecrets(text) : []), ...(own.get(text) ?? [])]
      if (key !== undefined && text.length >= 4) matches.push([0, text.length, 'credential'])
      return matches.length > 0 ? withMarkers(text, matches, digest) : text
    })
    return redacted.map((span, index) => withBlindIds(span, spans[index] as Span, digest))
  }

  async function redactText(name: string): Promise<string> {
    const [span] = await redact([{ ...BLANK, name }], true)
    return span?.name ?? name
  }

  return { redact, redactText, close: matcher.close }
}

async function inSlices(spans: Span[], change: (span: Span) => Span): Promise<Span[]> {
  const changed: Span[] = []
  let began = performance.now()
  for (const span of spans) {
    changed.push(change(span))
    if (performance.now() - began < SLICE_MS) continue
    await setImmediate()
    began = performance.now()
  }
  return changed
}

/** Matches that overlap become one marker. A marker that is there already, as in an export, stays. */
function withMarkers(text: string, matches: Match[], digest: (text: string) => string): string {
  const isMarked = new Uint8Array(text.includes('[redacted:') ? text.length : 0)
  for (const { 0: marker, index } of text.matchAll(MARKER)) isMarked.fill(1, index, index + marker.length)
  const merged: Match[] = []
  for (const [from, to, kind] of matches.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (isMarked.length > 0 && !isMarked.subarray(from, to).includes(0)) continue
    const last = merged.at(-1)
    if (last && from < last[1]) last[1] = Math.max(last[1], to)
    else merged.push([from, to, kind])
  }
  let [marked, copied] = ['', 0]
  for (const [from, to, kind] of merged) {
    // Letters only, since the rules take hex digits for an id that changes by itself, and would see a loop.
    const tag = digest(text.slice(from, to))
      .slice(0, 12)
      .replace(/./g, (digit) => (Number.parseInt(digit, 16) + 16).toString(32))
    marked += `${text.slice(copied, from)}[redacted:${kind}:${tag}]`
    copied = to
  }
  return (marked + text.slice(copied)).toWellFormed()
}

/** A log record's id is a plain hash of what it said, with which a short secret could be guessed. */
function withBlindIds(record: Span, sent: Span, digest: (text: string) => string): Span {
  const contentOf = ({ name, attributes, resource, log }: Span): string =>
    JSON.stringify([name, attributes, resource, log])
  if (!record.log || contentOf(record) === contentOf(sent)) return record
  const spanId = digest(record.spanId).slice(0, 16)
  const isOwnTrace = !record.log.isTraced && record.traceId.startsWith(record.spanId)
  return { ...record, spanId, traceId: isOwnTrace ? spanId + stableId(spanId) : record.traceId }
}
