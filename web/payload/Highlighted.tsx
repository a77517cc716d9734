import { createContext, type ReactNode, use } from 'react'

/** What the reader is looking for, as one capturing group. */
export const SoughtContext = createContext<RegExp | undefined>(undefined)

export function Highlighted({ text }: { text: string }): ReactNode {
  const sought = use(SoughtContext)
  if (!sought) return text
  return (
    text
      .normalize('NFC')
      .split(sought)
      // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have no other identity
      .map((piece, index) => (index % 2 === 1 ? <mark key={index}>{piece}</mark> : piece))
  )
}
