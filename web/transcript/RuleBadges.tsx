import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { RuleBadge } from '../ui/Badge.tsx'

export function RuleBadges({ findings }: { findings: Finding[] }): ReactNode {
  return findings.map(({ findingId, rule, severity }) => <RuleBadge key={findingId} rule={rule} severity={severity} />)
}
