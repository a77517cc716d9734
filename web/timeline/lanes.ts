import type { SpanKind, TurnDetail } from '../../api/types.ts'
import type { Stretch, Timed } from '../data/types.ts'
import { endOf } from './range.ts'

export type Piece = Timed & { spanId: string | null }

/** When one model, one tool or one kind of step was at work. */
export interface Lane {
  label: string
  kind: SpanKind
  calls: Piece[]
  /** The parts of that time in which the turn was waiting for it. Over all lanes they add up to the turn. */
  critical: Piece[]
  criticalMs: number
}

export const MAX_LANES = 4

const UNNAMED: Record<Stretch['cause'], string> = {
  model: 'Model',
  tool: 'Tool',
  person: 'Waiting for a person',
  other: 'Other work',
  idle: 'Idle',
}

/** Those that held the turn up longest first. The last takes in all that do not fit. */
export function lanesOf({ criticalPath, modelCalls, toolCalls }: TurnDetail): Lane[] {
  const lanes = new Map<string, Lane>()
  const laneOf = (cause: Stretch['cause'], name: string | null): Lane => {
    const label = (cause !== 'person' && name) || UNNAMED[cause]
    const kind = cause === 'model' || cause === 'tool' ? cause : 'other'
    const lane = lanes.get(`${cause} ${label}`) ?? { label, kind, calls: [], critical: [], criticalMs: 0 }
    lanes.set(`${cause} ${label}`, lane)
    return lane
  }
  const nearestModel = ({ startTime }: Stretch): string | null =>
    (modelCalls.find((call) => endOf(call) >= startTime - 1) ?? modelCalls.at(-1))?.model ?? null
  const waits = new Set(criticalPath.filter(({ cause }) => cause === 'person').map(({ spanId }) => spanId))
  for (const call of modelCalls) laneOf('model', call.model).calls.push(call)
  for (const call of toolCalls)
    if (call.source === 'span' && !waits.has(call.spanId)) laneOf('tool', call.tool).calls.push(call)
  for (const stretch of criticalPath) {
    // A second layer of instrumentation around a call has a span with no model's name.
    const lane = laneOf(stretch.cause, stretch.name || (stretch.cause === 'model' ? nearestModel(stretch) : null))
    lane.critical.push(stretch)
    lane.criticalMs += stretch.durationMs
  }

  const ranked = [...lanes.values()].sort((a, b) => b.criticalMs - a.criticalMs)
  if (ranked.length <= MAX_LANES) return ranked
  const rest = ranked.splice(MAX_LANES - 1)
  const joined = (part: 'calls' | 'critical'): Piece[] =>
    rest.flatMap((lane) => lane[part]).sort((a, b) => a.startTime - b.startTime)
  const criticalMs = rest.reduce((sum, lane) => sum + lane.criticalMs, 0)
  return [
    ...ranked,
    { label: `${rest.length} others`, kind: 'agent', calls: joined('calls'), critical: joined('critical'), criticalMs },
  ]
}

/** The span that is drawn nearest to a time, if one is within reach. */
export function spanAt({ critical, calls }: Lane, time: number, reachMs: number): string | undefined {
  let nearest: { spanId: string; distance: number } | undefined
  for (const { spanId, ...piece } of [...critical, ...calls]) {
    const distance = Math.max(0, piece.startTime - time, time - endOf(piece))
    if (spanId && distance <= reachMs && (!nearest || distance < nearest.distance)) nearest = { spanId, distance }
  }
  return nearest?.spanId
}

export function longestSpan({ critical, calls }: Lane): string | undefined {
  const named = (critical.length > 0 ? critical : calls).filter((piece) => piece.spanId)
  return named.toSorted((a, b) => (b.durationMs ?? 0) - (a.durationMs ?? 0))[0]?.spanId ?? undefined
}
