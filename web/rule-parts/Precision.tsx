import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { formatCount, formatPercent } from '../ui/format.ts'

export function Precision({ rule: { precision, marks } }: { rule: RuleInfo }): ReactNode {
  if (precision === null) return <span className="muted">no marks yet</span>
  return (
    <>
      {formatPercent(precision)}{' '}
      <span className="muted">
        ({formatCount(marks.right)} of {formatCount(marks.right + marks.wrong)})
      </span>
    </>
  )
}
