import type { SessionTurn } from '../data/types.ts'

/** Each turn on a page is a request, and all its spans are held. */
const MAX_TURNS = 20
const MAX_SPANS = 5000

/** The turns that load together with the wanted one. New turns at the end move no page's start. */
export function pageAround(turns: SessionTurn[], wanted: string | undefined): { start: number; end: number } {
  const target = Math.max(
    0,
    turns.findIndex(({ turnId }) => turnId === wanted),
  )
  let [start, spans] = [0, 0]
  for (const [index, { spanCount }] of turns.entries()) {
    if (index > start && (index - start === MAX_TURNS || spans + spanCount > MAX_SPANS)) {
      if (index > target) return { start, end: index }
      start = index
      spans = 0
    }
    spans += spanCount
  }
  return { start, end: turns.length }
}
