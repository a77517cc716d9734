import { randomBytes } from 'node:crypto'

/** Results that were too large to send, in memory. Callers share it, so a handle is as good as a secret. */
export interface Handles {
  save(handle: string, text: string): void
  read(handle: string): string | null
}

export function newHandle(): string {
  return `r_${randomBytes(16).toString('base64url')}`
}

/** Past either limit, what has gone unused for longest is dropped. The newest is always kept. */
export function createHandles(maxCharacters = 32_000_000, maxCount = 200): Handles {
  const texts = new Map<string, string>()
  let characters = 0
  return {
    save(handle, text) {
      texts.set(handle, text)
      characters += text.length
      for (const [oldest, { length }] of texts) {
        if (oldest === handle || (characters <= maxCharacters && texts.size <= maxCount)) break
        texts.delete(oldest)
        characters -= length
      }
    },
    read(handle) {
      const text = texts.get(handle)
      if (text === undefined) return null
      texts.delete(handle)
      texts.set(handle, text)
      return text
    },
  }
}
