import { randomInt } from 'node:crypto'
import pLimit from 'p-limit'
import type { Label } from '../../store/labels.ts'
import type { Candidate } from '../../store/scores.ts'
import type { Workbench } from '../workbench.ts'
import { type Evaluator, labelsSince, poolOf, versionOf } from './book.ts'

/** The turns that one person has been given to label for one judge. */
interface Round {
  evaluator: string
  user: string
  turnIds: string[]
  /** Left unlabelled in earlier rounds. */
  skipped: string[]
}

export interface Queue {
  /** The person's round, with their own labels. */
  round(evaluator: Evaluator, user: string): Promise<{ turnId: string; label: Label | null }[]>
  /** Replaces the round. What was skipped comes again only when nothing else is left. */
  draw(evaluator: Evaluator, user: string, project: string | undefined): Promise<void>
  end(evaluator: Evaluator, user: string): Promise<void>
  /** The turns whose verdicts must be kept from this person. With no user, from anyone. */
  waiting(evaluator: Evaluator, user?: string): Promise<string[]>
  forget(name: string): Promise<void>
}

const ROUND = 20
const MOST_SKIPPED = 1000

/**
 * Failures are rare, so a coin decides for each place whether it goes to a suspect. With a fixed number of them, the
 * last verdicts could be counted out. The shuffle hides where one kind ran out.
 */
export function mix(candidates: Candidate[], size: number = ROUND): string[] {
  const suspects = candidates.filter(({ isSuspect }) => isSuspect)
  const others = candidates.filter(({ isSuspect }) => !isSuspect)
  const drawn: string[] = []
  while (drawn.length < size) {
    const next = (randomInt(2) === 1 ? suspects.shift() : undefined) ?? others.shift() ?? suspects.shift()
    if (!next) break
    drawn.splice(randomInt(drawn.length + 1), 0, next.turnId)
  }
  return drawn
}

export async function openQueue({ workspace, telemetry }: Workbench): Promise<Queue> {
  const rounds = await workspace.collection<Round>('labelling-rounds')
  const oneAtATime = pLimit(1)
  const keyOf = (name: string, user: string): string => `${name} ${user}`
  const roundsOf = (name: string): Round[] => [...rounds.items.values()].filter(({ evaluator }) => evaluator === name)

  const round: Queue['round'] = async (evaluator, user) => {
    const turnIds = rounds.items.get(keyOf(evaluator.name, user))?.turnIds ?? []
    const labels = await ownLabels(telemetry, evaluator, user, turnIds)
    return turnIds.map((turnId) => ({ turnId, label: labels.find((label) => label.turnId === turnId) ?? null }))
  }

  const waiting: Queue['waiting'] = async (evaluator, user) => {
    const users = user === undefined ? roundsOf(evaluator.name).map((one) => one.user) : [user]
    const items = await Promise.all(users.map((one) => round(evaluator, one)))
    return items.flat().flatMap(({ turnId, label }) => (label ? [] : turnId))
  }

  const replace = (
    evaluator: Evaluator,
    user: string,
    choose: (skipped: string[]) => Promise<Pick<Round, 'turnIds' | 'skipped'>>,
  ): Promise<void> =>
    oneAtATime(async () => {
      const key = keyOf(evaluator.name, user)
      const skipped = [...(rounds.items.get(key)?.skipped ?? []), ...(await waiting(evaluator, user))]
      await rounds.put(key, { evaluator: evaluator.name, user, ...(await choose(skipped.slice(-MOST_SKIPPED))) })
    })

  return {
    round,
    waiting,
    draw: (evaluator, user, project) =>
      replace(evaluator, user, async (skipped) => {
        const { check, version } = versionOf(evaluator)
        const [pool, of] = [poolOf(check, project), { evaluator: evaluator.name, version }]
        const drawBut = async (without: string[]): Promise<string[]> =>
          mix(
            await telemetry.scores.candidates(pool, of, {
              labelledSince: labelsSince(evaluator),
              without,
              limit: ROUND,
            }),
          )
        const turnIds = await drawBut(skipped)
        return turnIds.length > 0 ? { turnIds, skipped } : { turnIds: await drawBut([]), skipped: [] }
      }),
    // Their verdicts show from now on, so they count as skipped.
    end: (evaluator, user) => replace(evaluator, user, async (skipped) => ({ turnIds: [], skipped })),
    async forget(name) {
      for (const { user } of roundsOf(name)) await rounds.remove(keyOf(name, user))
    },
  }
}

export async function ownLabels(
  { labels }: Workbench['telemetry'],
  evaluator: Evaluator,
  user: string,
  turnIds: string[],
): Promise<Label[]> {
  return (await labels.ofTurns(turnIds)).filter(
    ({ name, author, labelledAt }) =>
      name === evaluator.name && author === user && labelledAt >= labelsSince(evaluator),
  )
}
