import type { ReceivedSpan, Telemetry } from '../store/telemetry.ts'
import { decodeRequest, type Encoding } from './otlp/decode.ts'
import type { Decoded } from './otlp/origin.ts'
import { type AnySignal, Refusal } from './otlp/reply.ts'
import { MalformedError } from './otlp/values.ts'

/** After decompression. */
export const MAX_REQUEST_BYTES = 64 * 1024 * 1024
export const PROJECT_HEADER = 'x-tracehound-project'

export interface Submission {
  signal: AnySignal
  body: Uint8Array
  encoding: Encoding
  project?: string | undefined
  imported?: boolean
}

/** Where every transport hands in its requests. */
export interface Intake {
  /** Throws a `Refusal` while the queue is full, so that a body need not be read only to be turned away. */
  admit(): void
  /** Resolves once the request's usable spans or log records are committed, with the reasons for the others. Rejects with a `Refusal`. */
  submit(submission: Submission): Promise<string[]>
}

export interface IntakeOptions {
  append: Telemetry['append']
  onCommitted(): void
  /** Awaited before a request is decoded, so that senders slow down to what can be scanned. */
  keepPace?(): Promise<void>
  onError(error: unknown): void
  /** Requests are turned away while this many bytes of others wait to be committed. */
  queueBytes?: number | undefined
}

/** Requests that arrive during a commit share the next one, since a commit costs much the same whatever its size. */
export function createIntake({
  append,
  onCommitted,
  keepPace,
  onError,
  queueBytes = MAX_REQUEST_BYTES,
}: IntakeOptions): Intake {
  let queuedBytes = 0
  let gathering: { requests: ReceivedSpan[][]; committed: Promise<void> } | undefined
  let lastCommit: Promise<unknown> = Promise.resolve()

  function commit(spans: ReceivedSpan[]): Promise<void> {
    if (!gathering) {
      const requests: ReceivedSpan[][] = []
      const committed = lastCommit.then(() => {
        gathering = undefined
        return append(requests.flat())
      })
      lastCommit = committed.then(onCommitted, onError)
      gathering = { requests, committed }
    }
    gathering.requests.push(spans)
    return gathering.committed
  }

  function admit(): void {
    if (queuedBytes >= queueBytes) throw new Refusal(503, 'The ingest queue is full. Send the request again shortly.')
  }

  async function submit(submission: Submission): Promise<string[]> {
    admit()
    queuedBytes += submission.body.length
    try {
      await keepPace?.()
      const { spans, rejections } = decode(submission)
      const imported = submission.imported ?? false
      if (spans.length > 0) await commit(spans.map((span) => ({ span, imported }))).catch(refuseUnstored)
      return rejections
    } finally {
      queuedBytes -= submission.body.length
    }
  }

  return { admit, submit }
}

function refuseUnstored(): never {
  throw new Refusal(503, "The spans could not be stored; the server's log says why. Send the request again.")
}

function decode({ signal, body, encoding, project }: Submission): Decoded {
  if (signal === 'metrics') return { spans: [], rejections: [] }
  try {
    return decodeRequest(body, encoding, project?.trim() || undefined, signal)
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error
    const gzipped = body[0] === 0x1f && body[1] === 0x8b
    const fix = gzipped ? 'It looks gzipped: set Content-Encoding: gzip' : 'Check that Content-Type matches the body'
    throw new Refusal(400, `The request cannot be read: ${error.message}. ${fix}.`)
  }
}
