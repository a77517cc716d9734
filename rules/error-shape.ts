import { excerpt } from '../store/format.ts'
import { decodeJson, type Json } from '../store/json.ts'

/** An error without the values that differ from case to case, so that one cause reads the same each time. */
export function errorShape({ error, arguments: args }: { error: string | null; arguments?: string | null }): string {
  const given = wordsIn(decodeJson(args ?? '') ?? args ?? '').sort((a, b) => b.length - a.length)
  const shape = given
    .reduce((text, value) => maskWord(text, value), excerpt(error ?? '', 300))
    .replace(/^(?:\w+ )?error:? *(?=\S)/i, '')
    .replace(/\bhttps?:\/\/\S+|\S+@\S+\.\w+|(?<![\w])[~.]?(?:[\w.-]*[/\\][\w.-]+)+\/?/g, '…')
    .replace(/(?<!\w)(["'`]).*?\1(?!\w)/g, '…')
    .replace(/(?<=\b(?:for|user|customer) )\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*\b/gu, '…')
    // HTTP statuses are the one kind of number that tells causes apart.
    .replace(
      /(?<=^|\b(?:http|status|code|error|answered|returned|responded with)\W{0,3})([45]\d\d)\b|[\w#$-]*\d(?:[\w-]|[.,:]\d)*/gi,
      (_, status) => status ?? '…',
    )
  return excerpt(shape, 100)
}

function wordsIn(value: Json): string[] {
  if (typeof value === 'string') return /\p{L}/u.test(value) && value.length <= 200 ? [value] : []
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(wordsIn) : []
}

function maskWord(text: string, word: string): string {
  const [first = '', ...rest] = text.split(word)
  return rest.reduce(
    (before, after) => before + (/[a-z]$/i.test(before) || /^[a-z]/i.test(after) ? word : '…') + after,
    first,
  )
}

/** Errors that may well pass by themselves, so that trying again is reasonable. */
export function isTransient(error: string | null): boolean {
  return /time[d ]*out|temporar|unavailable|try again|rate.?limit|overloaded|connection|network|\b(429|50[0234])\b|ECONN/i.test(
    error ?? '',
  )
}

export function isRateLimit(error: string | null): boolean {
  return /\b429\b|rate.?limit|too many requests|resource.?exhausted|throttl/i.test(error ?? '')
}

/** Somebody stopped it on purpose. A timeout and a lost connection are "aborted" too, and are not that. */
export function isCancellation(error: string | null): boolean {
  return /\babort|\bcancel|GeneratorExit|Interrupt/i.test(error ?? '') && !isTransient(error)
}
