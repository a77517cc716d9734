import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { RuleBadge } from '../ui/Badge.tsx'

/** Marks a row of the transcript, once for each rule, in a way that `goToFirstMark` can find. */
export function RuleBadges({ findings }: { findings: Finding[] }): ReactNode {
  return findings.map((finding) => {
    const { rule, severity } = finding
    const same = findings.filter((other) => other.rule === rule)
    if (same[0] !== finding) return null
    return (
      <span key={rule} className="mark" data-findings={same.map(({ findingId }) => findingId).join(' ')}>
        <RuleBadge rule={rule} severity={severity} />
      </span>
    )
  })
}

export function goToFirstMark({ findingId }: Finding): void {
  const row = document.querySelector(`[data-findings~="${CSS.escape(findingId)}"]`)?.closest('li')
  row?.scrollIntoView({ block: 'center' })
  row?.querySelector<HTMLElement>('button, a')?.focus({ preventScroll: true })
}
