import type { ReactNode } from 'react'
import { Button } from './Button.tsx'
import { formatCount } from './format.ts'

interface PagerProps {
  label: string
  /** From 1. */
  page: number
  pageSize: number
  total: number
  onChange(page: number): void
}

export function Pager({ label, page, pageSize, total, onChange }: PagerProps): ReactNode {
  if (total <= pageSize) return null
  const last = Math.min(page * pageSize, total)
  return (
    <nav className="pager" aria-label={label}>
      <span className="muted">
        {formatCount((page - 1) * pageSize + 1)}–{formatCount(last)} of {formatCount(total)}
      </span>
      <Button disabled={page === 1} onClick={() => onChange(page - 1)}>
        Previous
      </Button>
      <Button disabled={last === total} onClick={() => onChange(page + 1)}>
        Next
      </Button>
    </nav>
  )
}
