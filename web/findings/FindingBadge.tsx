import './findings.css'
import type { ReactNode } from 'react'
import type { Severity } from '../../api/types.ts'
import { RuleBadge } from '../ui/Badge.tsx'
import { ModelMark } from './ModelMark.tsx'

interface FindingBadgeProps {
  rule: string
  severity: Severity
  findings?: number
  model: string | null
}

/** The rule, or the kind of failure that a model saw, where room is short. */
export function FindingBadge({ model, ...badge }: FindingBadgeProps): ReactNode {
  if (model === null) return <RuleBadge {...badge} />
  return (
    <span className="finding-badge">
      <RuleBadge {...badge} />
      <ModelMark model={model} compact />
    </span>
  )
}
