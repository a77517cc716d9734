import type { ReactNode } from 'react'
import type { IssueState } from '../../api/types.ts'
import { Badge, type Tone } from '../ui/Badge.tsx'

const TONES: Record<IssueState, Tone> = { open: 'neutral', regressed: 'high', resolved: 'good', muted: 'neutral' }

export function StateBadge({ state }: { state: IssueState }): ReactNode {
  return (
    <Badge tone={TONES[state]} solid={state === 'regressed'}>
      {state}
    </Badge>
  )
}
