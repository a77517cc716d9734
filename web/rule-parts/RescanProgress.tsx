import './rule-parts.css'
import type { ReactNode } from 'react'
import type { RuleList } from '../../api/types.ts'
import { formatCount } from '../ui/format.ts'

/** Floats over the page, so that a switch does not move from under the pointer that just set it off. */
export function RescanProgress({ rescan }: Pick<RuleList, 'rescan'>): ReactNode {
  if (!rescan) return null
  return (
    <div className="card rescan" role="status">
      <strong>Scanning history again</strong>
      <progress value={rescan.done} max={rescan.total} aria-label="Turns scanned" />
      <span className="muted">
        {formatCount(rescan.done)} of {formatCount(rescan.total, 'turn')}. Counts may still change.
      </span>
    </div>
  )
}
