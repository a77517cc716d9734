import { excerpt } from '../../../store/format.ts'
import type { Reads, TurnDetail } from '../../../store/reads.ts'
import type { SpanOutline } from '../../../store/turn.ts'
import type { Examiner } from '../../harness/deliverable.ts'

export interface Cited {
  detail: TurnDetail
  spans: SpanOutline[]
}

/** Looks up the spans that a model cites. It names a fault, and gives null, unless all are in that turn of the project. */
export type Cite = (turnId: string, spanIds: string[]) => Promise<Cited | null>

export function citing(reads: Reads, project: string, { fault }: Examiner): Cite {
  const turns = new Map<string, TurnDetail | null>()
  return async (given, spanIds) => {
    const turnId = given.trim().toLowerCase()
    const detail = turns.get(turnId) ?? (await reads.turn(turnId))
    turns.set(turnId, detail)
    if (detail?.turn.project !== project) {
      fault(`This project has no turn ${excerpt(given)}.`)
      return null
    }
    const spans = spanIds.flatMap((written) => {
      const id = written.trim().toLowerCase()
      // A call with no span of its own is shown by that of the model call that asked for it.
      const spanId = detail.toolCalls.find(({ callId }) => callId === id)?.spanId ?? id
      const span = detail.spans.find((one) => one.spanId === spanId)
      if (!span) fault(`The turn ${turnId} has no span ${excerpt(written)}.`)
      return span ?? []
    })
    return spans.length === spanIds.length ? { detail, spans: [...new Set(spans)] } : null
  }
}
