import { decodeJson, isObject, type Json, type JsonObject } from '../../store/json.ts'

const MAX_ERROR_LENGTH = 500

/** Only how a result begins counts: a file or a search result may well mention errors further down. */
const ERROR_OPENINGS = [
  /^\W{0,3}(?:[\w.]+ ){0,2}(?:error|exception)(?: -?\d+)?\]?\s*(?::|$| - )/i,
  /^[\w.]*[a-z](?:Error|Exception)\b(?:[:(]|$)/,
  /^error (?:while|when|during|[a-z]+ing (?:the|a|tool|function|request|command|file|data)|in (?:the )?tool)\b/i,
  /^(?:an? (?:\w+ )?(?:error|exception) (?:has )?occurred|traceback \(most recent call last\)|<tool_use_error>)/i,
  /^(?:failed to |failed:|fatal:|(?:tool|request|command|call)(?: \w+)? (?:failed|timed out)\b)/i,
]
/** What some harnesses put before every result, such as "Tool x returned:". */
const PREAMBLE = /^(?:[^\n:]{0,80}\b(?:result|returned|output|observation|response)\b[^\n:]{0,60}:\s*){1,2}(?=\S)/i
/** These only sound like one. */
const HARMLESS_OPENING = /^(?:no|0|without|standard|mean|margin of) |^errors?: *(?:none|null|false|[\d.]+%?) *$/i

/** Many tools report failure only in what they return, under a span that says OK. Returns the error, if it is one. */
export function errorInResult(result: string): string | undefined {
  const decoded = decodeJson(result)
  if (isObject(decoded)) return errorInObject(decoded)
  const opening = result.slice(0, 400).trimStart().replace(PREAMBLE, '')
  const [firstLine = ''] = opening.split('\n', 1)
  if (HARMLESS_OPENING.test(firstLine) || !ERROR_OPENINGS.some((pattern) => pattern.test(firstLine))) return undefined
  // A Python traceback names its error last.
  return /^traceback/i.test(opening)
    ? result.trimEnd().slice(result.trimEnd().lastIndexOf('\n') + 1)
    : result.slice(result.indexOf(firstLine))
}

function errorInObject(result: JsonObject): string | undefined {
  const { error, success, ok, status } = result
  if (success === true || ok === true) return undefined
  const hasError = typeof error === 'string' ? !/^(none|null|false|0)?$/i.test(error) : isFilled(error)
  const flagged = success === false || ok === false || result.isError === true || result.is_error === true
  // `"status": "failed"` is left alone: it is as likely to describe the job or payment that was looked up.
  if (!hasError && !flagged && status !== 'error') return undefined
  const said = [error, isObject(error) ? error.message : null, result.message, result.error_message, result.reason]
  return said.find((text) => typeof text === 'string' && text !== '')?.toString() ?? JSON.stringify(result)
}

function isFilled(value: Json | undefined): boolean {
  return value === true || (typeof value === 'object' && value !== null && Object.keys(value).length > 0)
}

/** An error without its stack trace. */
export function summariseError(error: string): string {
  const [summary = ''] = error
    .trim()
    .slice(0, MAX_ERROR_LENGTH)
    .split(/\n\s*\n|\n\s+at |\s*Traceback \(most/)
  return (summary || error.trim().slice(0, MAX_ERROR_LENGTH)).toWellFormed()
}
