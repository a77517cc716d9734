import './mark-buttons.css'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { useSetMark } from '../data/issues.ts'
import { Icon } from '../ui/Icon.tsx'

const CHOICES = [
  { mark: 'right', label: 'Right', icon: 'check', tone: 'good', title: 'This is a real problem' },
  { mark: 'wrong', label: 'Wrong', icon: 'close', tone: 'high', title: 'This is a false alarm' },
] as const

/** Pressing the one that is down takes the mark away. */
export function MarkButtons({ finding }: { finding: Pick<Finding, 'findingId' | 'mark'> }): ReactNode {
  const change = useSetMark(finding.findingId)
  const current = change.isPending ? change.variables : finding.mark
  return (
    <fieldset className="mark-buttons" aria-label="Is this finding right?" aria-busy={change.isPending}>
      {change.error && <span role="alert">Not saved: {change.error.message}</span>}
      {CHOICES.map(({ mark, label, icon, tone, title }) => (
        <button
          key={mark}
          type="button"
          className="button"
          aria-pressed={current === mark}
          data-tone={tone}
          title={current === mark ? 'Take the mark away' : title}
          onClick={() => change.mutate(current === mark ? null : mark)}
        >
          <Icon name={icon} />
          {label}
        </button>
      ))}
    </fieldset>
  )
}
