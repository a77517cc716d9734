import { isUtf8 } from 'node:buffer'
import { isObject, type Json } from '../../store/json.ts'
import type { Attributes, Span } from '../../store/span.ts'

// Finds every text in a span, also those that are encoded in another, and leaves the encoding valid.

/** `key` is that of the attribute or JSON member whose value it is. */
export type Rewrite = (text: string, key?: string) => string

/** Encoded more times than this, a text is taken as plain. */
const MAX_LAYERS = 8
/** Bytes, in which some senders put their JSON. */
const BASE64 = /^[A-Za-z\d+/]{16}/
const NUMBER_OR_QUOTE = /"|-?\d[\d.eE+-]*/g

function isJson(text: string): boolean {
  if (!/^\s*[[{"]/.test(text)) return false
  try {
    JSON.parse(text)
    return true
  } catch {
    // Python writes these bare.
    return /NaN|Infinity/.test(text) && isJson(text.replace(/NaN|Infinity/g, '0'))
  }
}

/** Only what changes is written anew, so that digits, spaces and the order of keys stay as they were sent. */
function rewriteJson(json: string, rewrite: Rewrite, key: string | undefined): string {
  let [rewritten, copied, end] = ['', 0, 0]
  let last = key
  for (;;) {
    NUMBER_OR_QUOTE.lastIndex = end
    const found = NUMBER_OR_QUOTE.exec(json)
    if (!found) return rewritten + json.slice(copied)
    const isValue = end === 0 ? json[0] === '"' : /^\s*:[\s[]*$/.test(json.slice(end, found.index))
    const isText = found[0] === '"'
    end = isText ? endOfString(json, found.index) : found.index + found[0].length
    const text: string = isText ? JSON.parse(json.slice(found.index, end)) : found[0]
    const changed = rewrite(text, isValue ? last : undefined)
    last = text
    if (changed === text) continue
    rewritten += json.slice(copied, found.index) + JSON.stringify(changed)
    copied = end
  }
}

function endOfString(json: string, start: number): number {
  let at = start + 1
  while (json[at] !== '"') at += json[at] === '\\' ? 2 : 1
  return at + 1
}

function decodeBytes(text: string): string | undefined {
  if (text.length % 4 !== 0 || !BASE64.test(text)) return undefined
  const bytes = Buffer.from(text, 'base64')
  return isUtf8(bytes) && bytes.toString('base64') === text ? bytes.toString() : undefined
}

/** Makes `plain` apply inside JSON and bytes. A result is remembered, since each prompt repeats the ones before it. */
export function throughEncodings(plain: Rewrite, matters: (key: string) => boolean): Rewrite {
  const known = new Map<string, string>()
  function anew(text: string, key: string | undefined, layer: number): string {
    if (layer === MAX_LAYERS) return plain(text, key)
    const inner: Rewrite = (part, partKey) => rewrite(part, partKey, layer + 1)
    if (isJson(text)) return rewriteJson(text, inner, key)
    const changed = plain(text, key)
    const decoded = changed === text ? decodeBytes(text) : undefined
    const within = decoded && inner(decoded)
    return within && within !== decoded ? Buffer.from(within).toString('base64') : changed
  }
  function rewrite(text: string, key: string | undefined, layer: number): string {
    if (key !== undefined && matters(key)) return anew(text, key, layer)
    if (text.length > MAX_REMEMBERED) return anew(text, undefined, layer)
    const changed = known.get(text) ?? anew(text, undefined, layer)
    known.set(text, changed)
    return changed
  }
  return (text, key) => rewrite(text, key, 0)
}

/** V8 hashes a longer string by its length alone, so many of one length would make a map slow. */
const MAX_REMEMBERED = 16_000

function rewriteValue(value: Json, rewrite: Rewrite, key?: string): Json {
  if (typeof value === 'string') return rewrite(value, key)
  if (typeof value === 'number') {
    const changed = rewrite(String(value), key)
    return changed === String(value) ? value : changed
  }
  if (Array.isArray(value)) return value.map((item) => rewriteValue(item, rewrite, key))
  return isObject(value) ? rewriteAttributes(value, rewrite) : value
}

function rewriteAttributes(attributes: Attributes, rewrite: Rewrite): Attributes {
  const changed: Attributes = Object.create(null)
  for (const [key, value] of Object.entries(attributes)) changed[rewrite(key)] = rewriteValue(value, rewrite, key)
  return changed
}

/** For the spans of one request, which share their resources. All but ids, times and the project is rewritten. */
export function spanRewriter(rewrite: Rewrite): (span: Span) => Span {
  const done = new Map<Attributes, Attributes>()
  function shared(attributes: Attributes): Attributes {
    const changed = done.get(attributes) ?? rewriteAttributes(attributes, rewrite)
    done.set(attributes, changed)
    return changed
  }
  const own = <Part extends { attributes: Attributes }>(part: Part): Part => ({
    ...part,
    attributes: rewriteAttributes(part.attributes, rewrite),
  })
  return ({ log, extras, ...span }) => ({
    ...own(span),
    name: rewrite(span.name),
    statusMessage: span.statusMessage && rewrite(span.statusMessage),
    events: span.events.map((event) => ({ ...own(event), name: rewrite(event.name) })),
    resource: shared(span.resource),
    scope: rewrite(span.scope),
    extras: {
      ...extras,
      traceState: extras.traceState && rewrite(extras.traceState),
      links: extras.links?.map(own),
      scopeVersion: extras.scopeVersion && rewrite(extras.scopeVersion),
      scopeAttributes: extras.scopeAttributes && shared(extras.scopeAttributes),
    },
    ...(log && {
      log: {
        ...log,
        body: rewriteValue(log.body, rewrite),
        eventName: rewrite(log.eventName),
        severityText: rewrite(log.severityText),
      },
    }),
  })
}
