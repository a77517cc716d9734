import { randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'

export function newHandle(): string {
  return `r_${randomBytes(16).toString('base64url')}`
}

/** Results that were too large to send. Callers share them, so a handle is as good as a secret. */
export function createHandles(maxCharacters = 32_000_000, maxCount = 200): LRUCache<string, string> {
  // The newest is kept, however large it is.
  const sizeCalculation = ({ length }: string): number => Math.min(length, maxCharacters)
  return new LRUCache({ max: maxCount, maxSize: maxCharacters, sizeCalculation })
}
