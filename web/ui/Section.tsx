import './section.css'
import type { ReactNode } from 'react'

interface SectionProps {
  title: string
  /** Beside the title. */
  note?: ReactNode
  actions?: ReactNode
  children: ReactNode
}

/** A card with a heading. A list of the class `rows` in it runs from edge to edge. */
export function Section({ title, note, actions, children }: SectionProps): ReactNode {
  return (
    <section className="card section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span className="muted">{note}</span>
        {actions}
      </header>
      <div className="section-body">{children}</div>
    </section>
  )
}
