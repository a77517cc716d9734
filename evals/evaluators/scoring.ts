import pLimit from 'p-limit'
import type { Provider } from '../../agent/harness/provider.ts'
import { createPayer, type Obstacle } from '../../agent/payer.ts'
import { noModel, Refusal } from '../../agent/refusal.ts'
import { MAKE_ROOM, noRoom } from '../../agent/spending.ts'
import { excerpt } from '../../store/format.ts'
import type { Score } from '../../store/scores.ts'
import type { Check, CheckResult } from '../checks/check.ts'
import { runCheck } from '../checks/index.ts'
import type { Workbench } from '../workbench.ts'
import { scopeOf, type Version } from './book.ts'
import { isOutdated } from './gold.ts'
import { findTurn, subjectOf } from './subject.ts'

export interface Attempt {
  result: CheckResult
  project: string
  turnId: string
  obstacle: Obstacle | undefined
}

export interface Order extends Pick<Version, 'version' | 'check'>, Pick<Score, 'evaluator' | 'sampled'> {}

export interface Scorer {
  /** Scores a turn, unless this version has. After an obstacle the score is an error, and is not saved. */
  score(order: Order, turnId: string, signal: AbortSignal): Promise<{ score: NewScore; obstacle?: Obstacle }>
  /** For a person's task. It throws at an obstacle, and keeps what it has scored. */
  scoreAll(order: Order, turnIds: string[], signal: AbortSignal, onScore: (score: NewScore) => void): Promise<void>
}

export type NewScore = Omit<Score, 'scoredAt'>

const AT_ONCE = 3
const ERRORS_IN_A_ROW = 5

export function judgeModel({ models }: Workbench): Provider {
  const provider = models.providerFor('judge')
  if (!provider) throw noModel(models)
  return provider
}

export function refusalFor(obstacle: Obstacle, { spending }: Workbench): Refusal {
  return obstacle.why === 'budget'
    ? new Refusal('conflict', noRoom(obstacle.over, spending.limits()), `${MAKE_ROOM} It is set on /investigator.`)
    : new Refusal('conflict', obstacle.message, 'Start it again later: the scores so far are kept.')
}

/** Runs a check on a stored turn, and saves nothing. A judge pays from the daily budget. */
export async function attempt(bench: Workbench, check: Check, given: string, signal: AbortSignal): Promise<Attempt> {
  const payer = check.type === 'judge' ? createPayer(bench.spending, judgeModel(bench), signal) : undefined
  const detail = await findTurn(bench, given)
  const subject = await subjectOf(bench, detail, scopeOf(check))
  const result = await runCheck(check, subject, bench, { signal: payer?.signal ?? signal, pay: payer?.pay })
  const { project, turnId } = detail.turn
  return { result, project, turnId, obstacle: payer?.obstacle() }
}

export function createScorer(bench: Workbench): Scorer {
  const { scores } = bench.telemetry
  const inHand = new Map<string, Promise<unknown>>()

  const scoreOnce: Scorer['score'] = async ({ check, ...of }, turnId, signal) => {
    const [known] = await scores.ofTurns([turnId], of)
    const isStale = known !== undefined && isOutdated(known, bench)
    if (known && known.verdict !== 'error' && !isStale) {
      await scores.save({ ...known, ...of })
      return { score: known }
    }
    const { result, project, obstacle } = await attempt(bench, check, turnId, signal)
    const { verdict, detail: reason, model = null, traceId: judgeTraceId = null } = result
    const score = { ...of, project, turnId, verdict, reason, model, judgeTraceId }
    if (verdict === 'error') signal.throwIfAborted()
    if (obstacle) return { score, obstacle }
    await scores.save(score, { replace: isStale && verdict !== 'error' })
    return { score }
  }

  /** Live scoring and a task can want the same turn at the same time. */
  const score: Scorer['score'] = async (order, turnId, signal) => {
    const key = `${order.evaluator} ${order.version} ${turnId}`
    while (inHand.has(key)) await inHand.get(key)
    signal.throwIfAborted()
    const scoring = scoreOnce(order, turnId, signal).finally(() => inHand.delete(key))
    inHand.set(
      key,
      scoring.catch(() => undefined),
    )
    return scoring
  }

  return {
    score,
    async scoreAll(order, turnIds, signal, onScore) {
      let failure: unknown
      let errors = 0
      async function one(turnId: string): Promise<void> {
        const { score: given, obstacle } = await score(order, turnId, signal)
        if (obstacle?.why === 'budget') throw refusalFor(obstacle, bench)
        // The provider may refuse this turn alone, and the others must still get their turn.
        if (obstacle) await scores.save(given)
        errors = given.verdict === 'error' ? errors + 1 : 0
        if (errors >= Math.min(ERRORS_IN_A_ROW, turnIds.length)) {
          const hint = 'The scores so far are kept, and starting it again tries the rest.'
          throw new Refusal('conflict', `It gives errors and no scores: ${excerpt(given.reason, 400)}`, hint)
        }
        onScore(given)
      }
      // The calls in hand are paid for, so they end before the task does.
      await pLimit(AT_ONCE).map(turnIds, async (turnId) => {
        if (!failure) await one(turnId).catch((error) => (failure ??= error))
      })
      if (failure) throw failure
    },
  }
}
