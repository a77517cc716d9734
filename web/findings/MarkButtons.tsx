import './mark-buttons.css'
import { Check, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { useSetMark } from '../data/issues.ts'

const CHOICES = [
  { mark: 'right', label: 'Right', icon: Check, tone: 'good', title: 'This is a real problem' },
  { mark: 'wrong', label: 'Wrong', icon: X, tone: 'high', title: 'This is a false alarm' },
] as const

/** Pressing the one that is down takes the mark away. */
export function MarkButtons({ finding }: { finding: Pick<Finding, 'findingId' | 'mark'> }): ReactNode {
  const change = useSetMark(finding.findingId)
  const current = change.isPending ? change.variables : finding.mark
  return (
    <fieldset className="mark-buttons" aria-label="Is this finding right?" aria-busy={change.isPending}>
      {change.error && <span role="alert">Not saved: {change.error.message}</span>}
      {CHOICES.map(({ mark, label, icon: Icon, tone, title }) => (
        <button
          key={mark}
          type="button"
          className="button"
          aria-pressed={current === mark}
          data-tone={tone}
          title={current === mark ? 'Take the mark away' : title}
          onClick={() => change.mutate(current === mark ? null : mark)}
        >
          <Icon size={14} />
          {label}
        </button>
      ))}
    </fieldset>
  )
}
