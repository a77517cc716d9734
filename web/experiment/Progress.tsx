import './progress.css'
import type { ReactNode } from 'react'
import type { Experiment } from '../../api/types.ts'
import { Badge, type Tone } from '../ui/Badge.tsx'
import { formatCount } from '../ui/format.ts'

const TONES: Record<Experiment['state'], Tone> = {
  running: 'accent',
  done: 'good',
  cancelled: 'neutral',
  stopped: 'medium',
}

export function Progress({ experiment: { state, done, total, errors } }: { experiment: Experiment }): ReactNode {
  return (
    <span className="experiment-progress">
      <Badge tone={TONES[state]}>{state}</Badge>
      {state === 'running' && <progress value={done} max={total} aria-label="Trials run" />}
      <span className="muted">
        {done < total && `${formatCount(done)} of `}
        {formatCount(total, 'trial')}
      </span>
      {errors > 0 && <Badge tone="medium">{formatCount(errors, 'error')}</Badge>}
    </span>
  )
}
