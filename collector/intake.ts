import { setImmediate } from 'node:timers/promises'
import type { ReceivedSpan } from '../store/telemetry.ts'
import { refuseCrowded } from './census.ts'
import { type CommitOptions, createCommit } from './commits.ts'
import { createSpanCheck, describeSpan, refuseRepetition } from './limits.ts'
import { decodeRequest, type Encoding } from './otlp/decode.ts'
import type { Decoded } from './otlp/origin.ts'
import { type AnySignal, OtlpRefusal } from './otlp/reply.ts'
import { MalformedError } from './otlp/values.ts'
import type { Redactor } from './redaction/redactor.ts'

/** After decompression. */
export const MAX_REQUEST_BYTES = 64 * 1024 * 1024
/** A sender that stalls must not keep its share of the queue. */
export const MAX_READ_MS = 30_000
export const PROJECT_HEADER = 'x-tracehound-project'

export interface Submission {
  signal: AnySignal
  body: Uint8Array
  encoding: Encoding
  project?: string | undefined
  imported?: boolean
}

/** One request's share of the queue. */
export interface Share {
  /** Throws an `OtlpRefusal` once the other requests fill the queue. */
  grow(bytes: number): void
  release(): void
}

const REFUSALS = {
  400: 'malformed',
  405: 'wrong_method',
  413: 'too_large',
  415: 'unsupported',
  503: 'overload',
} as const

/** Since the start. */
export interface IntakeCounts {
  queuedBytes: number
  queueLimit: number
  taken: { spans: number; logs: number }
  /** Whole requests. */
  refused: Record<(typeof REFUSALS)[OtlpRefusal['status']] | 'store' | 'key', number>
  /** Single spans and log records. */
  rejected: Record<'malformed' | 'limit' | 'store', number>
}

/** Where every transport hands in its requests. */
export interface Intake {
  /** For a body that is still to be read. Throws an `OtlpRefusal` while the queue is full, so that it need not be. */
  admit(): Share
  /** Resolves once the request's usable spans or log records are committed, with the reasons for the others. Rejects with an `OtlpRefusal`. */
  submit(submission: Submission): Promise<string[]>
  /** A transport tells of each refusal that it sends. */
  noteRefusal(refusal: OtlpRefusal): void
  /** For a sender who was not let in. */
  noteDenial(): void
  counts(): IntakeCounts
}

export interface IntakeOptions extends CommitOptions {
  /** Awaited before a request is decoded, so that senders slow down to what can be scanned. */
  keepPace?(): Promise<void>
  redact?: Redactor['redact']
  onRefused?(reason: string): void
  /** Requests are turned away while this many bytes of others are being read or wait to be committed. */
  queueBytes?: number | undefined
}

const QUEUE_BYTES = 32 * 1024 * 1024

class StoreRefusal extends OtlpRefusal {}

export function createIntake({
  keepPace,
  redact,
  onRefused,
  queueBytes = QUEUE_BYTES,
  ...options
}: IntakeOptions): Intake {
  const commit = createCommit(options)
  const faultIn = createSpanCheck()
  let lastTurn: Promise<void> = Promise.resolve()
  const counts: IntakeCounts = {
    queuedBytes: 0,
    queueLimit: queueBytes,
    taken: { spans: 0, logs: 0 },
    refused: { malformed: 0, wrong_method: 0, too_large: 0, unsupported: 0, overload: 0, store: 0, key: 0 },
    rejected: { malformed: 0, limit: 0, store: 0 },
  }

  function admit(): Share {
    let own = 0
    function grow(bytes: number): void {
      if (counts.queuedBytes - own >= queueBytes)
        throw new OtlpRefusal(503, 'The ingest queue is full. Send the request again shortly.')
      own += bytes
      counts.queuedBytes += bytes
    }
    grow(0)
    return {
      grow,
      release() {
        counts.queuedBytes -= own
        own = 0
      },
    }
  }

  async function take(submission: Submission): Promise<string[]> {
    const { imported = false, project } = submission
    const { spans: sent, rejections } = decode(submission)
    const malformed = rejections.length
    refuseRepetition(sent)
    const spans = (await redact?.(sent, Boolean(project?.trim()))) ?? sent
    const usable: ReceivedSpan[] = []
    for (const span of spans) {
      const fault = faultIn(span)
      if (!fault) usable.push({ span, imported })
      // A file can be mended and imported again, which is better than half a turn.
      else if (imported) throw new OtlpRefusal(413, `The ${describeSpan(span)} cannot be taken: ${fault}.`)
      else rejections.push(`${describeSpan(span)}: ${fault}`)
    }
    const unstored = usable.length > 0 ? await commit(usable).catch(refuseUnstored) : []
    for (const { span } of unstored) rejections.push(`${describeSpan(span)}: the store refuses one of its values`)

    counts.rejected.malformed += malformed
    counts.rejected.limit += spans.length - usable.length
    counts.rejected.store += unstored.length
    for (const { span } of usable) counts.taken[span.log ? 'logs' : 'spans']++
    for (const { span } of unstored) counts.taken[span.log ? 'logs' : 'spans']--
    return rejections
  }

  async function submit(submission: Submission): Promise<string[]> {
    const share = admit()
    try {
      share.grow(submission.body.length)
      await keepPace?.()
      // One decode in each round of the event loop, so that the pages are answered in between.
      lastTurn = lastTurn.then(() => setImmediate())
      await lastTurn
      return await take(submission)
    } finally {
      share.release()
    }
  }

  return {
    admit,
    submit,
    noteRefusal(refusal) {
      const reason = refusal instanceof StoreRefusal ? 'store' : REFUSALS[refusal.status]
      counts.refused[reason]++
      onRefused?.(reason)
    },
    noteDenial() {
      counts.refused.key++
      onRefused?.('key')
    },
    counts: () => structuredClone(counts),
  }
}

export function tooSlow(): OtlpRefusal {
  return new OtlpRefusal(
    503,
    `The request took over ${MAX_READ_MS / 1000} s to arrive. Send it again, or send smaller batches.`,
  )
}

function refuseUnstored(): never {
  throw new StoreRefusal(503, "The spans could not be stored; the server's log says why. Send the request again.")
}

function decode({ signal, body, encoding, project }: Submission): Decoded {
  if (signal === 'metrics') return { spans: [], rejections: [] }
  refuseCrowded(body, encoding, signal)
  try {
    return decodeRequest(body, encoding, project?.trim() || undefined, signal)
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error
    const gzipped = body[0] === 0x1f && body[1] === 0x8b
    const fix = gzipped ? 'It looks gzipped: set Content-Encoding: gzip' : 'Check that Content-Type matches the body'
    throw new OtlpRefusal(400, `The request cannot be read: ${error.message}. ${fix}.`)
  }
}
