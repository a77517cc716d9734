import { excerpt } from '../ui/format.ts'

/** One readable line of a payload's beginning. Cut JSON cannot be parsed, so its escapes are undone one by one. */
export function lineOf(text: string, length = 200): string {
  const start = text.slice(0, length * 12)
  return excerpt(/^\s*[[{"]/.test(start) ? start.replace(/\\(?:u[\da-f]{4}|["\\/nrt])/gi, decode) : start, length)
}

function decode(sequence: string): string {
  return /^\\[UNRT]/.test(sequence) ? sequence : JSON.parse(`"${sequence}"`)
}
