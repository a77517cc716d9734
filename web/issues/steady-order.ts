import { useState } from 'react'

interface SteadyOrder {
  ids: string[]
  /** It is no longer the ranking. */
  isStale: boolean
  catchUp(): void
}

/** While it holds, nothing moves: ids keep their places, also those that are no longer ranked, and new ones go last. */
export function useSteadyOrder(ranked: string[], holds: boolean): SteadyOrder {
  const [held, setHeld] = useState<string[] | null>(null)
  const ids = holds && held ? [...new Set([...held, ...ranked])] : ranked
  if (holds && ids.length !== held?.length) setHeld(ids)
  if (!holds && held) setHeld(null)
  return { ids, isStale: ids.some((id, index) => id !== ranked[index]), catchUp: () => setHeld(ranked) }
}
