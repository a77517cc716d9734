import { z } from 'zod'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Issue, Issues } from '../../store/issues.ts'
import type { Case } from '../case.ts'
import type { Workbench } from '../workbench.ts'
import { DEFAULTS, LIMITS } from './limits.ts'
import { lineOf } from './lines.ts'
import { type TurnCases, turnReader } from './turn-cases.ts'
import { tooLarge } from './versions.ts'

const id = z.string().trim().min(1).max(1000).optional()

export const sourceSchema = z
  .strictObject({
    turnId: id.describe('Of a turn with several requests, the flagged ones are added, or all if none is'),
    exchange: z.int().min(1).optional().describe('Only this request of the turn, counted from 1'),
    sessionId: z.string().min(1).optional().describe('All its turns'),
    project: z.string().optional().describe('Of the session'),
    issueId: id.describe('Its worst examples'),
    examples: z
      .int()
      .min(1)
      .max(LIMITS.examples)
      .optional()
      .describe(`How many turns: ${DEFAULTS.examples} by default`),
  })
  .refine(
    ({ turnId, sessionId, issueId }) => [turnId, sessionId, issueId].filter(Boolean).length === 1,
    'Give one of a turn, a session and an issue',
  )
  .refine(({ turnId, exchange }) => turnId || !exchange, 'An exchange goes with a turn')
  .refine(({ issueId, examples }) => issueId || !examples, 'A number of examples goes with an issue')

export type Source = z.output<typeof sourceSchema>

export interface Gathered {
  cases: Case[]
  skipped: { turnId: string; reason: string }[]
  /** Where they are from, in a few words. */
  origin: string
}

/** It throws a `Refusal` if the source gives no case at all. */
export async function gather(bench: Workbench, source: Source): Promise<Gathered> {
  const { turnIds, choose, origin, issueId } = await turnsOf(bench, source)
  const { cases, refused } = await casesOf(bench, turnIds, choose, issueId)
  if (cases.length > 0)
    return { cases, origin, skipped: [...refused].map(([turnId, { message }]) => ({ turnId, reason: message })) }
  const [first] = refused.values()
  throw first ?? new Refusal('invalid', `${origin} has no turn to add`, 'Findings that are marked wrong do not count.')
}

type Choose = (read: TurnCases) => Case[]

/** A turn that cannot be a case does not keep the others out. */
export async function casesOf(
  bench: Workbench,
  turnIds: string[],
  choose: Choose,
  issueId?: string,
): Promise<{ cases: Case[]; refused: Map<string, Refusal> }> {
  const read = turnReader(bench)
  const cases: Case[] = []
  const refused = new Map<string, Refusal>()
  let room = LIMITS.datasetBytes
  for (const turnId of turnIds) {
    try {
      const found = await read(turnId, issueId)
      // Its copy would never get the rest.
      if (!found.turn.closed)
        throw new Refusal('conflict', `the turn ${found.turn.turnId} is still running`, 'Add it once it has ended.')
      for (const one of choose(found)) {
        const bytes = Buffer.byteLength(lineOf(one)) + 1
        if (bytes > LIMITS.caseBytes) throw tooLarge(one.id, bytes)
        room -= bytes
        if (room < 0) throw new Refusal('invalid', 'no dataset could hold it with the others', 'Add fewer turns.')
        cases.push(one)
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      refused.set(turnId, error)
    }
  }
  return { cases, refused }
}

async function turnsOf(
  { telemetry: { issues, sessions } }: Workbench,
  { turnId = '', exchange, sessionId, project, issueId, examples = DEFAULTS.examples }: Source,
): Promise<{ turnIds: string[]; choose: Choose; origin: string; issueId?: string }> {
  if (issueId) {
    const issue = await findIssue(issues, issueId)
    const worst = (await issues.examples(issue.issueId, 'worst', 10 * examples)).filter(({ mark }) => mark !== 'wrong')
    const turnIds = [...new Set(worst.map((example) => example.turnId))].slice(0, examples)
    return { turnIds, choose: ({ flagged }) => flagged, origin: originOf(issue), issueId: issue.issueId }
  }
  if (sessionId) {
    const session = await sessions.get(sessionId, project || undefined)
    if (!session)
      throw new Refusal('absent', `there is no session ${excerpt(sessionId)}`, 'Check the id and the project.')
    const turnIds = session.turns.filter(({ isAgent }) => isAgent).map((turn) => turn.turnId)
    return { turnIds, choose: ({ all }) => all, origin: `the session ${excerpt(sessionId)}` }
  }
  return { turnIds: [turnId], choose: exchange ? only(exchange) : flaggedOrAll, origin: `the turn ${excerpt(turnId)}` }
}

function flaggedOrAll({ flagged, all }: TurnCases): Case[] {
  return flagged.length > 0 ? flagged : all
}

function only(exchange: number): Choose {
  return ({ all }) => {
    const one = all.find(({ source }) => (source?.exchange ?? 1) === exchange)
    if (one) return [one]
    throw new Refusal('absent', `the turn has no request ${exchange}`, `It has ${formatCount(all.length, 'request')}.`)
  }
}

export function originOf({ title }: Pick<Issue, 'title'>): string {
  return `the issue "${excerpt(title, 150)}"`
}

export async function findIssue(issues: Issues, issueId: string): Promise<Issue> {
  const [issue] = await issues.list({ issueIds: [issueId.trim().toLowerCase()] })
  if (issue) return issue
  throw new Refusal('absent', `there is no issue ${excerpt(issueId)}`, "Give the whole id, as in its page's address.")
}
