/** A number as it was written, where reading it as one would change it. */
class ExactNumber {
  readonly source: string
  constructor(source: string) {
    this.source = source
  }
}

const MAY_LOSE_DIGITS = /\d[\d.]{15}|\de\+?\d{3}/i

/** The object or array that a text encodes, or undefined for any other text. */
export function parseDocument(text: string): object | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined
  try {
    return JSON.parse(text, MAY_LOSE_DIGITS.test(text) ? keepDigits : undefined)
  } catch {
    return undefined
  }
}

function keepDigits(_: string, value: unknown, { source }: { source?: string } = {}): unknown {
  return typeof value === 'number' && source && source !== String(value) ? new ExactNumber(source) : value
}

export function isBranch(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !(value instanceof ExactNumber)
}

export function literalOf(value: unknown): string {
  return value instanceof ExactNumber ? value.source : JSON.stringify(value)
}

const MAX_DEPTH = 50

/** One value a line, with sorted keys, so that two documents differ only where their data does. */
export function layOut(value: unknown, depth = 0): string {
  if (!isBranch(value)) return literalOf(value)
  const isList = Array.isArray(value)
  const members = Object.entries(value)
  if (!isList) members.sort(([a], [b]) => (a < b ? -1 : 1))
  if (members.length === 0) return isList ? '[]' : '{}'
  if (depth > MAX_DEPTH) throw new RangeError('too deep to lay out')
  const indent = '  '.repeat(depth)
  const lines = members.map(
    ([key, member]) => `${indent}  ${isList ? '' : `${JSON.stringify(key)}: `}${layOut(member, depth + 1)}`,
  )
  return `${isList ? '[' : '{'}\n${lines.join('\n')}\n${indent}${isList ? ']' : '}'}`
}
