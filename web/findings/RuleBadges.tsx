import './findings.css'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import { toneOf } from '../trace/marks.ts'
import { FindingBadge } from './FindingBadge.tsx'

/** One for each rule that flags something, the worst first. */
export function RuleBadges({ findings, most = 2 }: { findings: Finding[]; most?: number }): ReactNode {
  const rules = [...Map.groupBy(findings, (finding) => finding.rule)].flatMap(([rule, same]) => {
    const severity = toneOf(same)
    return severity ? { rule, severity, model: same.every(({ model }) => model) ? (same[0]?.model ?? null) : null } : []
  })
  if (rules.length === 0) return null
  return (
    <span className="rule-badges">
      {rules.slice(0, most).map((badge) => (
        <FindingBadge key={badge.rule} {...badge} />
      ))}
      {rules.length > most && <span className="muted">+{rules.length - most}</span>}
    </span>
  )
}
