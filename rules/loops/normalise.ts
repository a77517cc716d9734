import { canonicalJson, decodeJson, isObject, type Json, type JsonObject } from '../../store/json.ts'
import { wordsOf } from '../tool-names.ts'

// What is left of arguments and results once all that changes by itself is taken out.

/** Where models explain a call to themselves. */
const NOTE_KEY =
  /^(thoughts?|reason|reasoning|rationale|explanation|justification|purpose|intent|why|(task )?progress)$/
/** New on each call, whatever the call does. */
const VOLATILE_KEY =
  /^((x )?(request|req|trace|span|correlation|(tool )?call|tool use|response|invocation|execution|run) id|idempotency key|nonce|timestamp|ts|(attempt|retry|call|poll|iteration)( (count|number|no|num))?|attempts|retries|counter|seq|(x )?rate ?limit( \w+)*)$/
const TIMING_KEY =
  /^((\w+ )?(elapsed|latency|took|duration|uptime)( \w+)?|(\w+ )?time (ms|s|sec|seconds|taken)|ms|now|(server|current|response|execution|processing|search|query) time|(\w+) at)$/

const COUNTER = /\b(?:attempt|retry|try|call|iteration|poll) ?(?:no\.?|number)? ?[#:=]? ?\d+(?: ?(?:\/|of) ?\d+)?/gi
const FILLER = /\b(?:please|again|now|just|really|actually|retry|quickly|once more|one more time)\b/gi

const VOLATILE_TEXT = new RegExp(
  [
    /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\d{3}|\.\d+)?\b/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]{6,}\b|\b[\da-f]{16,64}\b/,
    /\b(?:req|call|toolu|trace|run)[_-](?=[a-z]*\d)\w+|\b(?:request|trace|correlation)[ _-]?id\W{1,4}[\w-]+|\bpid\W{1,2}\d+/,
    /\b\d+(?:\.\d+)? ?(?:ms|µs|ns|s|secs?|seconds?|milliseconds?)\b/,
    /\b\d+ ?(?:×|times\b)|\b\d+(?:st|nd|rd|th) (?:time|attempt|try|call|read)\b/,
    /\b[a-z]{2,6}_(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,40}\b|\b(?:latency|elapsed|took|duration)\w{0,8}'?: ?[\d.]+/,
    COUNTER,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'gi',
)

const spoken = (key: string): string => wordsOf(key).join(' ')

/** Equal for arguments that differ only in key order, empty values, notes to self, or filler in a short phrase. */
export function normaliseArguments(text: string): string {
  const decoded = decodeJson(text)
  if (decoded === undefined) return plainWords(text)
  const kept = isObject(decoded) && !isNoteToSelf(text) ? withoutNotes(decoded) : decoded
  return canonicalJson(rewrite(kept, plainWords, (object) => object) ?? {})
}

function withoutNotes(args: JsonObject): JsonObject {
  const kept = without(args, (key) => NOTE_KEY.test(key) || isCallMarker(key))
  const { command, description, ...rest } = kept
  // Beside a shell command, a description and a closing comment are notes too.
  return typeof command === 'string' && /^[a-z./]\S* /.test(command)
    ? { ...rest, command: command.replace(/ # [^\n'"]{0,200}$/, '') }
    : kept
}

/** Arguments without what says where a page begins. */
export function withoutPaging(args: string): string {
  const decoded = decodeJson(args)
  return isObject(decoded)
    ? canonicalJson(
        without(decoded, (key) => /\b(cursor|after|offset|skip|page( token| number)?|next token)$/.test(key)),
      )
    : args
}

/** In arguments a time or an id usually says what to work on. Only those that number the call itself are dropped. */
function isCallMarker(key: string): boolean {
  return /^(nonce|idempotency key|attempt|retry( count)?)$/.test(key)
}

/** A call that only records a thought changes nothing in the world. */
export function isNoteToSelf(text: string): boolean {
  const decoded = decodeJson(text)
  const keys = isObject(decoded) ? Object.keys(decoded) : []
  return keys.length > 0 && keys.every((key) => NOTE_KEY.test(spoken(key)))
}

function plainWords(text: string): string {
  // Code and long texts are compared as they are: there, a space or a word can be the whole change.
  if (text.length > 200 || /\n|^\s\s/.test(text)) return text.trimEnd()
  const plain = text.replace(COUNTER, '').replace(FILLER, '').replace(/\s+/g, ' ').trim()
  return /\p{L}/u.test(plain) ? plain : text.trim()
}

/** A result that is too large to show may be kept under a new handle each time. */
const ID_KEY = /\b(id|uuid)$|^handle$/

/** Equal for results that differ only in their own ids, timestamps, timings and counts of attempts. */
export function normaliseResult(text: string): string {
  const decoded = decodeJson(text)
  const mask = (value: string): string => value.replace(VOLATILE_TEXT, '…').trim()
  const unstamped = (object: JsonObject): JsonObject =>
    without(object, (key) => VOLATILE_KEY.test(key) || TIMING_KEY.test(key))
  // Ids further in tell items apart, and an id that is the whole result is what was asked for.
  const content = isObject(decoded) ? without(decoded, (key) => ID_KEY.test(key)) : decoded
  if (content === undefined) return /^[\da-f-]{36}$/i.test(text) ? text : mask(text)
  return isObject(content) && Object.keys(content).length === 0
    ? text
    : canonicalJson(rewrite(content, mask, unstamped) ?? null)
}

function without(object: JsonObject, drop: (spokenKey: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !drop(spoken(key))))
}

/** Undefined for what is empty, so that an empty value equals a missing one. */
function rewrite(
  value: Json,
  text: (value: string) => string,
  object: (value: JsonObject) => JsonObject,
): Json | undefined {
  if (typeof value === 'string') return text(value)
  if (value === null) return undefined
  if (typeof value !== 'object') return value
  if (Array.isArray(value)) {
    return value.length > 0 ? value.map((item) => rewrite(item, text, object) ?? null) : undefined
  }
  const entries = Object.entries(object(value)).flatMap(([key, item]) => {
    const kept = rewrite(item, text, object)
    return kept === undefined ? [] : [[key, kept] as const]
  })
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}
