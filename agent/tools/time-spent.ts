import { criticalPath, type Stretch } from '../../rules/critical-path.ts'
import { groupBy } from '../../store/group.ts'
import { asForest } from '../../store/parents.ts'
import type { TurnDetail } from '../../store/reads.ts'

export interface TimeSpent extends Pick<Stretch, 'cause' | 'name'> {
  ms: number
}

/** What a turn was waiting for, stretch by stretch. */
export function waitsOf(detail: TurnDetail): TimeSpent[] {
  return criticalPath({ ...detail.turn, ...detail, spans: asForest(detail.spans) }).map(
    ({ cause, name, durationMs }) => ({
      cause,
      name,
      ms: durationMs,
    }),
  )
}

/** Summed by cause and name, the longest first. */
export function sumWaits(waits: TimeSpent[]): TimeSpent[] {
  return [...groupBy(waits, ({ cause, name }) => `${cause} ${name}`).values()]
    .map((same) => ({ ...same[0], ms: totalMs(same) }))
    .sort((a, b) => b.ms - a.ms)
}

export function totalMs(waits: TimeSpent[]): number {
  return waits.reduce((sum, { ms }) => sum + ms, 0)
}
