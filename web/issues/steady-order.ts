import { useState } from 'react'
import type { IssueList } from '../../api/types.ts'
import { useIssuesById } from '../data/issues.ts'

type Rows = IssueList['issues']

interface SteadyRows {
  rows: Rows
  /** They are no longer the ranking. */
  isStale: boolean
  catchUp(): void
}

/** While it holds, nothing moves: issues keep their places, also those that have left the page, and new ones go last. */
export function useSteadyRows(project: string | undefined, ranked: Rows, holds: boolean): SteadyRows {
  const [held, setHeld] = useState<Rows>([])
  const kept = holds ? held : []
  const gone = kept.map(({ issueId }) => issueId).filter((id) => !ranked.some(({ issueId }) => issueId === id))
  const elsewhere = useIssuesById(project, gone).data?.issues ?? []
  // A key keeps its first place and takes its last value.
  const rows = [...new Map([...kept, ...elsewhere, ...ranked].map((issue) => [issue.issueId, issue])).values()]
  const toHold = holds ? rows : []
  if (toHold.length !== held.length || toHold.some((issue, index) => issue !== held[index])) setHeld(toHold)
  return { rows, isStale: rows.some((issue, index) => issue !== ranked[index]), catchUp: () => setHeld(ranked) }
}
