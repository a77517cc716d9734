import type { Copy } from '../span-rows.ts'

/** The spans that were just committed, so that their turns are derived without reading them back. */
export interface Recent {
  add(copies: Copy[]): void
  /** In order, those past a `seq`. Undefined unless it has them all. */
  after(seq: number): Copy[] | undefined
  /** All of a trace's, given the `seq` before its first. Undefined unless it has them all. */
  ofTrace(traceId: string, after: number): Copy[] | undefined
  /** The spans up to `seq` have been derived, and no more of these traces are expected. */
  release(seq: number, traceIds: string[]): void
  /** For when stored spans are deleted, or those up to a `seq` may have been stored without it. */
  forget(through?: number): void
  /** The size of what waits to be derived. */
  backlog(): number
}

const MAX_CHARACTERS = 48_000_000
/** What a span takes in memory besides its text. */
const OVERHEAD = 500

export function createRecent(lastSeq: number): Recent {
  const traces = new Map<string, Copy[]>()
  let waiting: Copy[] = []
  let [held, backlog] = [0, 0]
  let latest = lastSeq
  /** It has every span past this one, but for those of traces that were released. */
  let lostThrough = lastSeq
  let releasedThrough = lastSeq
  const sizeOf = (copies: Copy[]): number => copies.reduce((sum, { size }) => sum + size + OVERHEAD, 0)

  function forget(through = latest): void {
    traces.clear()
    waiting = []
    held = backlog = 0
    lostThrough = latest = Math.max(latest, through)
  }

  return {
    forget,
    backlog: () => backlog,
    add(copies) {
      const size = sizeOf(copies)
      // What is held mostly belongs to turns that never end.
      if (held + size > MAX_CHARACTERS) forget()
      latest = copies.at(-1)?.seq ?? latest
      held += size
      backlog += size
      for (const copy of copies) {
        waiting.push(copy)
        const own = traces.get(copy.span.traceId)
        if (own) own.push(copy)
        else traces.set(copy.span.traceId, [copy])
      }
    },
    after: (seq) =>
      seq >= Math.max(lostThrough, releasedThrough) ? waiting.filter((copy) => copy.seq > seq) : undefined,
    ofTrace(traceId, after) {
      const own = traces.get(traceId)
      const first = own?.[0]?.seq ?? Number.POSITIVE_INFINITY
      const isWhole = first === after + 1 || (after >= lostThrough && after >= releasedThrough)
      return isWhole ? own?.slice() : undefined
    },
    release(seq, traceIds) {
      releasedThrough = Math.max(releasedThrough, seq)
      waiting = waiting.filter((copy) => copy.seq > seq)
      backlog = sizeOf(waiting)
      for (const traceId of traceIds) {
        held -= sizeOf(traces.get(traceId) ?? [])
        traces.delete(traceId)
      }
    },
  }
}
