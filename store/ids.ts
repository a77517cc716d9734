import { createHash, randomBytes } from 'node:crypto'

/** A 16-digit hex id that is the same whenever it is derived from the same parts. */
export function stableId(...parts: (string | number | null)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16)
}

/** A 24-digit hex id, for a record that is derived from nothing. */
export function randomId(): string {
  return randomBytes(12).toString('hex')
}
