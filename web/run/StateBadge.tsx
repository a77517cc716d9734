import type { ReactNode } from 'react'
import type { Job, RunSummary } from '../data/investigator.ts'
import { Badge, type Tone } from '../ui/Badge.tsx'

type State = RunSummary['state'] | Job['state']

const TONES: Partial<Record<State, Tone>> = { running: 'accent', waiting: 'medium', done: 'good', failed: 'high' }

/** Of a run, or of one of its jobs. */
export function StateBadge({ state, children = state }: { state: State; children?: ReactNode }): ReactNode {
  return <Badge tone={TONES[state] ?? 'neutral'}>{children}</Badge>
}
