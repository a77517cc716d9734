import type { ReactNode } from 'react'
import { useCommand } from '../keys/commands.ts'
import { Button } from './Button.tsx'
import { formatCount } from './format.ts'

interface PagerProps {
  label: string
  /** How many rows come before this page. */
  preceding: number
  shown: number
  total: number
  /** Undefined where there is no such page. */
  onPrevious: (() => void) | undefined
  onNext: (() => void) | undefined
}

export function Pager({ label, preceding, shown, total, onPrevious, onNext }: PagerProps): ReactNode {
  useCommand({ label: 'Previous page', keys: '[', enabled: Boolean(onPrevious), run: () => onPrevious?.() })
  useCommand({ label: 'Next page', keys: ']', enabled: Boolean(onNext), run: () => onNext?.() })
  if (!onPrevious && !onNext) return null
  return (
    <nav className="pager" aria-label={label}>
      <span className="muted">
        {shown > 0 && `${formatCount(preceding + 1)}–${formatCount(preceding + shown)} of ${formatCount(total)}`}
      </span>
      <Button disabled={!onPrevious} onClick={onPrevious}>
        Previous
      </Button>
      <Button disabled={!onNext} onClick={onNext}>
        Next
      </Button>
    </nav>
  )
}
