import './badge.css'
import type { ReactNode } from 'react'
import type { Severity } from '../../api/types.ts'

export type Tone = Severity | 'neutral' | 'accent' | 'good'

interface BadgeProps {
  tone?: Tone
  /** For the one thing that must stand out among other badges. */
  solid?: boolean
  children: ReactNode
}

export function Badge({ tone = 'neutral', solid = false, children }: BadgeProps): ReactNode {
  return (
    <span className={solid ? 'badge badge-solid' : 'badge'} data-tone={tone}>
      {children}
    </span>
  )
}

interface RuleBadgeProps {
  rule: string
  severity: Severity
  findings?: number
}

export function RuleBadge({ rule, severity, findings = 1 }: RuleBadgeProps): ReactNode {
  return (
    <Badge tone={severity}>
      <SeverityIcon severity={severity} />
      {rule}
      {findings > 1 && ` ×${findings}`}
    </Badge>
  )
}

export function SeverityBadge({ severity }: { severity: Severity }): ReactNode {
  return (
    <Badge tone={severity}>
      <span className="badge-icon" aria-hidden="true">
        <SeverityIcon severity={severity} />
      </span>
      {severity}
    </Badge>
  )
}

const BARS: Record<Severity, string> = { low: 'M2 10V7', medium: 'M2 10V7M6 10V4.5', high: 'M2 10V7M6 10V4.5M10 10V2' }

/** Tells severities apart by shape as well as by colour. */
export function SeverityIcon({ severity }: { severity: Severity }): ReactNode {
  return (
    <svg
      width="10"
      height="10"
      viewBox="0 0 12 12"
      stroke="currentColor"
      strokeWidth="2.4"
      strokeLinecap="round"
      role="img"
      aria-label={`${severity} severity`}
    >
      <path d={BARS.high} opacity="0.25" />
      <path d={BARS[severity]} />
    </svg>
  )
}
