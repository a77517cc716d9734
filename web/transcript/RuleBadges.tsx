import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { RuleBadge } from '../ui/Badge.tsx'

/** Marks a row of the transcript, in a way that `goToFirstMark` can find. */
export function RuleBadges({ findings }: { findings: Finding[] }): ReactNode {
  return findings.map(({ findingId, rule, severity }) => (
    <span key={findingId} className="mark" data-finding={findingId}>
      <RuleBadge rule={rule} severity={severity} />
    </span>
  ))
}

export function goToFirstMark({ findingId }: Finding): void {
  const row = document.querySelector(`[data-finding="${CSS.escape(findingId)}"]`)?.closest('li')
  row?.scrollIntoView({ block: 'center' })
  row?.querySelector<HTMLElement>('button, a')?.focus({ preventScroll: true })
}
