import { stableId } from '../../store/ids.ts'

export const ORIGINS = ['built-in', 'typed', 'lifted', 'optimiser', 'assistant'] as const

/** How the optimiser came to a version. */
export interface Proposal {
  reasoning: string
  model: string
  traceId: string | null
  dataset: string
  /** The ids of the failing cases that the model was shown. */
  shown: string[]
  experimentId: string | null
}

export interface Version {
  version: number
  note: string
  origin: (typeof ORIGINS)[number]
  parent: number | null
  savedAt: number | null
  turnId: string | null
  proposal: Proposal | null
  /** Of its text. It names the file that holds it. */
  hash: string
  /** The hash of the built-in text that it descends from. */
  base: string | null
}

export interface Switch {
  from: number
  to: number
  at: number
  user: string
  isBack: boolean
}

export const hashOf = (text: string): string => stableId(text)

/** So that a file from any editor gives the text that was meant. */
export function tidy(text: string): string {
  return text.toWellFormed().replace(/\r\n?/g, '\n').trim()
}

const PLACEHOLDER = /\{\{[\w. -]{1,64}\}\}/g

export function placeholdersIn(text: string): string[] {
  return [...new Set(text.match(PLACEHOLDER))]
}

/** Whether `sent` holds this text, with anything in the place of its placeholders. */
export function isFilledIn(text: string, sent: string): boolean {
  let at = 0
  return text.split(PLACEHOLDER).every((piece) => {
    const found = sent.indexOf(piece, at)
    at = found + piece.length
    return found >= 0
  })
}

/** Where going back leads. Going back twice undoes two switches, and does not return to the start. */
export function previousOf(switches: Switch[]): number | null {
  const trail: number[] = []
  for (const { from, isBack } of switches)
    if (isBack) trail.pop()
    else trail.push(from)
  return trail.at(-1) ?? null
}
