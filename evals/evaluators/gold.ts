import { formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { stableId } from '../../store/ids.ts'
import type { Label } from '../../store/labels.ts'
import type { EvaluatorVersion, Score } from '../../store/scores.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Workbench } from '../workbench.ts'
import { type Evaluator, labelsSince } from './book.ts'

/** What people made of one turn, by a judge's rubric. */
export interface Gold {
  turnId: string
  project: string
  input: string | null
  /** By their majority. Null for a tie. */
  good: boolean | null
  labels: Label[]
  /** No reviser is ever shown it. */
  isHeldOut: boolean
}

/** A turn on which both people and a version of a judge have a verdict. */
export interface Pair extends Gold {
  good: boolean
  score: Score
  agrees: boolean
}

/** By session, since its turns share their history, and by a hash, so that no label ever changes sides. */
export function isHeldOut(project: string, sessionId: string): boolean {
  return Number.parseInt(stableId(project, sessionId).slice(0, 1), 16) % 2 === 1
}

export async function goldOf({ labels }: Telemetry, evaluator: Evaluator): Promise<Gold[]> {
  const given = await labels.named(evaluator.name, labelsSince(evaluator))
  return [...groupBy(given, ({ turnId }) => turnId).values()].map((all) => {
    const [{ turnId, project, sessionId, input }] = all
    const lead = all.reduce((sum, { good }) => sum + (good ? 1 : -1), 0)
    return {
      turnId,
      project,
      input,
      good: lead === 0 ? null : lead > 0,
      labels: all.map(({ sessionId: _, input: __, ...label }) => label),
      isHeldOut: isHeldOut(project, sessionId),
    }
  })
}

/** A judge is its rubric, its model and the prompt before the rubric. What another one said tells nothing of it. */
export function isOutdated({ model, scoredAt }: Score, { models, switchedAt }: Workbench): boolean {
  return model !== null && (model !== (models.providerFor('judge')?.model ?? model) || scoredAt < switchedAt('judge'))
}

/** `unscored` has those that the judge, as it is now, has not tried or met an error on. */
export async function pairsOf(
  bench: Workbench,
  gold: Gold[],
  of: EvaluatorVersion,
): Promise<{ pairs: Pair[]; unscored: Gold[] }> {
  const turnIds = gold.map(({ turnId }) => turnId)
  const scores = (await bench.telemetry.scores.ofTurns(turnIds, of)).filter((score) => !isOutdated(score, bench))
  const scored = new Map(scores.map((score) => [score.turnId, score]))
  return {
    pairs: gold.flatMap(({ good, ...one }) => {
      const score = scored.get(one.turnId)
      if (good === null || (score?.verdict !== 'pass' && score?.verdict !== 'fail')) return []
      return { ...one, good, score, agrees: good === (score.verdict === 'pass') }
    }),
    unscored: gold.filter(({ turnId, good }) => good !== null && (scored.get(turnId)?.verdict ?? 'error') === 'error'),
  }
}

/** How many more turns of each kind it takes to have `least`. */
export function lacking(gold: Gold[], least: number): { pass: number; fail: number } {
  const short = (wanted: boolean): number => Math.max(0, least - gold.filter(({ good }) => good === wanted).length)
  return { pass: short(true), fail: short(false) }
}

export function describeLack({ pass, fail }: { pass: number; fail: number }): string {
  const parts = [
    pass > 0 && formatCount(pass, 'more passing label'),
    fail > 0 && formatCount(fail, 'more failing label'),
  ]
  return parts.filter(Boolean).join(' and ')
}
