import type { Json } from '../../store/json.ts'

/** To so many significant digits, but never into its whole part. */
export function rounded(value: number, digits = 4): number {
  return Math.abs(value) >= 10 ** (digits - 1) ? Math.round(value) : Number(value.toPrecision(digits))
}

export function percent(part: number, whole: number): number | null {
  return whole ? rounded((100 * part) / whole, 3) : null
}

/** A result as the model gets it: numbers rounded, and members that are `undefined` left out. */
export function tidy(value: unknown, digits = 4): Json {
  return JSON.parse(
    JSON.stringify(value, (_, member) => (typeof member === 'number' ? rounded(member, digits) : member)),
  )
}

export function isoTime(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+/, '')
}
