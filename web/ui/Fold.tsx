import './fold.css'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'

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
        <ChevronRight size={14} />
        {summary}
      </button>
      {open && children}
    </>
  )
}
