import { decodeJson, isObject, type Json, type JsonObject } from '../../store/json.ts'
import { decodePython } from '../conventions/python.ts'

const MAX_ERROR_LENGTH = 500

/** Only how a result begins counts: a file or a search result may well mention errors further down. */
const ERROR_OPENINGS = [
  /^\W{0,3}(?:[\w.]+ ){0,2}(?:error|exception)(?: -?\d+)?\]?\s*(?::|$| - )/i,
  /^[\w.]*[a-z](?:Error|Exception)\b(?:[:(]|$)/,
  /^error (?:while|when|during|[a-z]+ing (?:the|a|tool|function|request|command|file|data)|in (?:the )?tool)\b/i,
  /^(?:an? (?:\w+ )?(?:error|exception) (?:has )?occurred|traceback \(most recent call last\)|<tool_use_error>)/i,
  /^(?:❌|(?:failed|unable) to |failed:|fatal:|(?:permission|access) denied|(?:tool|request|command|call)(?: \w+)? (?:failed|timed out)\b)/i,
  /^[a-z]+ failed(?:[:.!]|$)/i,
  /^(?:HTTP(?:\/[\d.]+)? [45]\d\d\b|[45]\d\d (?:bad|unauthorized|forbidden|not found|too many|internal|service|gateway)\b)/i,
]
/** What some harnesses put before every result, such as "Tool x returned:". */
const PREAMBLE = /^(?:[^\n:]{0,80}\b(?:result|returned|output|observation|response)\b[^\n:]{0,60}:\s*){1,2}(?=\S)/i
/** These only sound like one. */
const HARMLESS_OPENING =
  /^(?:no|0|without|standard|mean|margin of) |^(?:error|failed): *(?:none|null|false|0|\d*\.\d+|\d+%|\d+,)(?:\W|$)/i
/** For a tool that looks something up, a status of "failed" describes what it found. */
const LOOKS_UP = /get|status|check|look|list|find|search|read|poll|wait|describe|query|fetch/i

/** Many tools report failure only in what they return, under a span that says OK. Returns the error, if it is one. */
export function errorInResult(result: string, tool = ''): string | undefined {
  const decoded = decodeJson(result) ?? decodePythonDict(result)
  if (isObject(decoded)) return isErrorObject(decoded, tool) ? messageOf(decoded) : undefined
  const opening = result.slice(0, 400).trimStart().replace(PREAMBLE, '')
  const [firstLine = ''] = opening.split('\n', 1)
  if (HARMLESS_OPENING.test(firstLine) || !ERROR_OPENINGS.some((pattern) => pattern.test(firstLine))) return undefined
  // A Python traceback names its error last.
  const whole = result.trimEnd()
  return whole.slice(/^traceback/i.test(opening) ? whole.lastIndexOf('\n') + 1 : result.indexOf(firstLine))
}

/** Python frameworks often record `str(result)`. Errors are short, so longer ones are not worth the try. */
function decodePythonDict(text: string): Json | undefined {
  return text.startsWith("{'") && text.length <= 2000 ? decodePython(text) : undefined
}

function isErrorObject(result: JsonObject, tool: string): boolean {
  const { error, errors, success, ok, status, stderr } = result
  if (success === true || ok === true) return false
  const httpStatus = [result.statusCode, result.status_code, status].find((code) => typeof code === 'number')
  return [
    typeof error === 'string' ? !/^(none|null|false|0)?$/i.test(error) : isFilled(error),
    isFilled(errors) && Object.entries(result).every(([key, value]) => key === 'errors' || !value),
    success === false || ok === false || result.isError === true || result.is_error === true,
    status === 'error' || (typeof status === 'string' && /^fail(ed|ure)$/i.test(status) && !LOOKS_UP.test(tool)),
    httpStatus !== undefined && httpStatus >= 400 && httpStatus < 600,
    (result.exit_code ?? result.exitCode ?? result.returncode) && stderr,
  ].some(Boolean)
}

function messageOf(result: JsonObject): string {
  const [error] = [result.error ?? result.errors].flat()
  const said = [
    error,
    isObject(error) ? error.message : null,
    result.message,
    result.error_message,
    result.reason,
    result.stderr,
  ]
  return said.find((text) => typeof text === 'string' && text !== '')?.toString() ?? JSON.stringify(result)
}

function isFilled(value: Json | undefined): boolean {
  return value === true || (typeof value === 'object' && value !== null && Object.keys(value).length > 0)
}

/** An error without its stack trace. */
export function summariseError(error: string): string {
  const start = error.trim().slice(0, MAX_ERROR_LENGTH)
  const [summary = ''] = start.split(/\n\s*\n|\n\s+at |\s*Traceback \(most/)
  return (summary || start).toWellFormed()
}
