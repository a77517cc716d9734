import './facts.css'
import type { ReactNode } from 'react'

/** Labelled values in a line. Those that are null are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value !== null)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd className="truncate">{value}</dd>
          </div>
        ))}
    </dl>
  )
}
