import type { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Run } from './agent.ts'
import { checkClaims, markClaims } from './claims.ts'
import type { AgentEvent, Claim } from './events.ts'

/** What a job hands in with `finish`, beyond the answer. */
export interface Deliverable<Given = never, Result extends object = object> {
  description: string
  /** All that `finish` takes, its `answer` too. */
  input: z.ZodObject
  /** Its result is of no account once it has named a fault. */
  examine(given: Given, examiner: Examiner): Promise<Result>
}

export interface Examiner {
  events: readonly AgentEvent[]
  signal: AbortSignal
  /** Nothing with a fault is ever accepted. */
  fault(reason: string): void
  /** The model is asked once, and may stand by what it gave. */
  doubt(reason: string): void
  /** Checks a text as an answer is checked, and gives it back with its marks. A dead link is a fault. */
  verify(text: string, options?: { proposes: boolean }): Promise<string>
}

export function defineDeliverable<Schema extends z.ZodObject, Result extends object>(
  deliverable: Deliverable<z.output<Schema>, Result> & { input: Schema },
): Deliverable<never, Result> {
  return deliverable
}

export interface Examined {
  result: object | undefined
  faults: string[]
  doubts: string[]
  unverified: Unverified[]
}

export type Unverified = { kind: Claim['kind']; text: string }

export function unverifiedIn(text: string, claims: Claim[]): Unverified[] {
  return claims.flatMap(({ kind, verified, start, end }) =>
    verified ? [] : { kind, text: excerpt(text.slice(start, end), 100) },
  )
}

export async function examine(run: Run, given: object, signal: AbortSignal): Promise<Examined> {
  const examined: Examined = { result: undefined, faults: [], doubts: [], unverified: [] }
  const result = await run.agent.deliverable?.examine(given as never, {
    events: run.log.events,
    signal,
    fault: (reason) => examined.faults.push(reason),
    doubt: (reason) => examined.doubts.push(reason),
    async verify(text, { proposes } = { proposes: false }) {
      // The values of a proposal are in no result.
      const claims = (await checkClaims(run, text)).filter(({ kind }) => !proposes || kind === 'id')
      const unverified = unverifiedIn(text, claims)
      // A bare id may be one of the traced application's own, such as an order's.
      for (const link of unverified.filter((claim) => claim.kind === 'id' && claim.text.includes('/')))
        examined.faults.push(`The link ${link.text} leads nowhere.`)
      examined.unverified.push(...unverified)
      return markClaims(text, claims, '').answer
    },
  })
  return { ...examined, faults: [...new Set(examined.faults)], result }
}
