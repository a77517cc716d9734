import { createContext, use, useCallback } from 'react'
import { type Target, type TraceSearch, useChangeSearch } from './search.ts'
import type { Selection } from './selection.ts'
import type { Story } from './story.ts'

/** What the parts of the trace view share. */
export interface Trace {
  stories: Story[]
  selection: Selection | undefined
}

export const TraceContext = createContext<Trace>({ stories: [], selection: undefined })

export function useTrace(): Trace {
  return use(TraceContext)
}

type Choose = Target | ((latest: Target) => Target | undefined)

/** Keys can come faster than the page renders, so a step from the selection is given as a function. */
export function useSelect(): (choose: Choose) => void {
  const change = useChangeSearch()
  return useCallback(
    (choose) =>
      change((latest): TraceSearch => {
        const target = typeof choose === 'function' ? choose(latest) : choose
        if (!target) return {}
        const { turn = latest.turn, span, item, finding } = target
        return {
          turn,
          span,
          item,
          finding,
          versus: undefined,
          zoom: turn === (latest.turn ?? turn) ? latest.zoom : undefined,
        }
      }),
    [change],
  )
}
