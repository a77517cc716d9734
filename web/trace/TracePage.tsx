import './trace.css'
import type { ReactNode } from 'react'

/** Fills the window, since its panes scroll by themselves. */
export function TracePage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="trace-page">
      <title>{`${title} · Tracehound`}</title>
      {children}
    </div>
  )
}
