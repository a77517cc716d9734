import { UnstorableError } from '../store/failures.ts'
import type { ReceivedSpan, Telemetry } from '../store/telemetry.ts'

export interface CommitOptions {
  append: Telemetry['append']
  onCommitted(): void
  onError(error: unknown): void
}

/** Resolves to those of a request's spans that the store will never take, once the others are committed. */
export type Commit = (spans: ReceivedSpan[]) => Promise<ReceivedSpan[]>

type Waiting = { spans: ReceivedSpan[]; resolve(refused: ReceivedSpan[]): void; reject(error: unknown): void }

/** Requests that arrive during a commit share the next one, since a commit costs much the same whatever its size. */
export function createCommit({ append, onCommitted, onError }: CommitOptions): Commit {
  let waiting: Waiting[] = []
  let latest: Promise<void> = Promise.resolve()

  async function appendAround(spans: ReceivedSpan[]): Promise<ReceivedSpan[]> {
    try {
      await append(spans)
      onCommitted()
      return []
    } catch (error) {
      const isOfValue = error instanceof UnstorableError
      if (!isOfValue || spans.length === 1) onError(error)
      if (!isOfValue) throw error
      if (spans.length === 1) return spans
      const middle = Math.ceil(spans.length / 2)
      return [...(await appendAround(spans.slice(0, middle))), ...(await appendAround(spans.slice(middle)))]
    }
  }

  async function commitWaiting(): Promise<void> {
    const requests = waiting
    waiting = []
    if (requests.length > 1) {
      try {
        await append(requests.flatMap(({ spans }) => spans))
        onCommitted()
        for (const { resolve } of requests) resolve([])
        return
      } catch {
        // The fault may be one request's alone, so each gets its own answer.
      }
    }
    for (const { spans, resolve, reject } of requests) await appendAround(spans).then(resolve, reject)
  }

  return (spans) =>
    new Promise((resolve, reject) => {
      if (waiting.push({ spans, resolve, reject }) === 1) latest = latest.then(commitWaiting)
    })
}
