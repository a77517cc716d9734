import './fold.css'
import { type ReactNode, useState } from 'react'
import { Icon } from './Icon.tsx'

interface FoldProps {
  summary: ReactNode
  startOpen?: boolean
  children: ReactNode
}

/** A row that opens. What it holds is not rendered until then. */
export function Fold({ summary, startOpen = false, children }: FoldProps): ReactNode {
  const [open, setOpen] = useState(startOpen)
  return (
    <>
      <button type="button" className="fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="chevron" />
        {summary}
      </button>
      {open && children}
    </>
  )
}
