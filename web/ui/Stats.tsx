import './stats.css'
import type { ReactNode } from 'react'
import { NOTHING, UNKNOWN } from './format.ts'

/** The figures that a page is about. */
export function Stats({ stats }: { stats: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="card stats">
      {Object.entries(stats).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className={value === UNKNOWN || value === NOTHING ? 'muted' : undefined}>{value}</dd>
        </div>
      ))}
    </dl>
  )
}
