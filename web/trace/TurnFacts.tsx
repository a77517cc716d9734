import type { ReactNode } from 'react'
import type { Turn } from '../data/types.ts'
import { Badge } from '../ui/Badge.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatDuration, formatTokens, formatUsd } from '../ui/format.ts'
import { Time } from '../ui/Time.tsx'

interface TurnFactsProps {
  turn: Omit<Turn, 'input' | 'output'>
  leading?: Record<string, ReactNode>
}

export function TurnFacts({ turn, leading }: TurnFactsProps): ReactNode {
  return (
    <Facts
      facts={{
        ...leading,
        Started: <Time ms={turn.startTime} />,
        Duration: formatDuration(turn.durationMs),
        Tokens: formatTokens(turn),
        Cost: formatUsd(turn.costUsd),
        State: turn.closed ? null : <Badge tone="accent">open</Badge>,
      }}
    />
  )
}
