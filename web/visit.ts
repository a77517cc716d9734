import { type RouterHistory, useRouter } from '@tanstack/react-router'
import { useMemo } from 'react'
import { stringifySearch } from './search.ts'

/** How often each address has been reached by a link, and not by Back or Forward. */
const visits = new Map<string, number>()

export function countVisits(history: RouterHistory): void {
  history.subscribe(({ action, location: { href } }) => {
    if (action.type === 'PUSH' || action.type === 'REPLACE') visits.set(href, (visits.get(href) ?? 0) + 1)
  })
}

/** As part of a query's key, it lets Back find a list as it was left, while a link reads it afresh. */
export function useVisit(search: object): number {
  const { history } = useRouter()
  // biome-ignore lint/correctness/useExhaustiveDependencies: on the way out, the address changes before the screen goes
  return useMemo(() => visits.get(history.location.href) ?? 0, [stringifySearch({ ...search })])
}
