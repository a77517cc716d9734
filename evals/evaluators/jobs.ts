import { Refusal } from '../../agent/refusal.ts'
import { formatCount, formatList } from '../../store/format.ts'
import type { Task, TaskIo } from '../tasks.ts'
import type { Workbench } from '../workbench.ts'
import { agreementOf, trialOf } from './agreement.ts'
import { type Book, type Evaluator, isJudge, poolOf, type Version, versionOf, vetJudge } from './book.ts'
import { describeLack, type Gold, goldOf, lacking, pairsOf } from './gold.ts'
import { revise } from './revise.ts'
import { judgeModel, type NewScore, type Scorer } from './scoring.ts'

export type ScoringWish = { version?: number | undefined } & (
  | { turns: 'sample'; count: number; project?: string | undefined }
  | { turns: 'labelled' }
)

/** Work that has been vetted, and not begun. */
export interface Job {
  /** What it would do, for the person who must approve it. */
  description: string
  begin(): Promise<Task>
}

/** Each rejects with a `Refusal` if it cannot be done. */
export interface Jobs {
  score(name: string, wish: ScoringWish): Promise<Job>
  align(name: string): Promise<Job>
}

export const MOST_SAMPLED = 1000
const LEAST_IN_EACH_HALF = 3

/** Why there are too few labels to align on, if there are. */
export function tooFewToAlign(gold: Gold[]): string | null {
  const lacks = [false, true].flatMap((heldOut) => {
    const half = gold.filter(({ isHeldOut }) => isHeldOut === heldOut)
    const lack = describeLack(lacking(half, LEAST_IN_EACH_HALF))
    return lack ? `the half ${heldOut ? 'that is held out' : 'to learn from'} needs ${lack}` : []
  })
  return lacks.length > 0 ? `There are too few labels to align on: ${lacks.join('; ')}` : null
}

export function createJobs(
  bench: Workbench,
  { book, scorer, onScored }: { book: Book; scorer: Scorer; onScored(name: string): Promise<unknown> },
): Jobs {
  const { telemetry, tasks } = bench
  const pathOf = (name: string, version: number): string => `/evaluators/${name}?version=${version}`
  const idsOf = (gold: Gold[]): string[] => gold.map(({ turnId }) => turnId)

  async function scoreAll(
    name: string,
    { version, check }: Version,
    { turnIds, sampled = false }: { turnIds: string[]; sampled?: boolean },
    { signal, progress }: TaskIo,
  ): Promise<NewScore[]> {
    const given: NewScore[] = []
    const tell = (): void =>
      progress(given.length, turnIds.length, `Version ${version} has scored ${given.length} of ${turnIds.length}.`)
    tell()
    await scorer
      .scoreAll({ evaluator: name, version, check, sampled }, turnIds, signal, (score) => {
        given.push(score)
        tell()
      })
      .finally(() => onScored(name))
    return given
  }

  async function turnsFor(evaluator: Evaluator, version: Version, wish: ScoringWish): Promise<string[]> {
    if (wish.turns === 'labelled') return (await agreementOf(bench, vetJudge(evaluator), version)).unscored
    const of = { evaluator: evaluator.name, version: version.version }
    return telemetry.scores.sample(poolOf(version.check, wish.project), of, wish.count)
  }

  async function align(name: string, old: Version, gold: Gold[], io: TaskIo): Promise<Pick<Task, 'note' | 'path'>> {
    const of = { evaluator: name, version: old.version }
    await scoreAll(name, old, { turnIds: idsOf(gold) }, io)
    const { pairs } = await pairsOf(bench, gold, of)
    const lessons = pairs.filter(({ isHeldOut }) => !isHeldOut)
    if (old.check.type !== 'judge' || lessons.every(({ agrees }) => agrees)) {
      const half = formatCount(lessons.length, 'turn')
      return { note: `Nothing was revised: it agrees with people on the ${half} that it could learn from.`, path: null }
    }
    io.progress(0, 0, 'Revising the rubric.')
    const { check, note, model } = await revise(bench, old.check, lessons, io.signal)
    const draft = { check, note, parent: old.version, alignedBy: model, heldOutOnly: true }
    const revised = await book.add(name, draft, { use: false })
    await scoreAll(name, revised, { turnIds: idsOf(gold.filter(({ isHeldOut }) => isHeldOut)) }, io)
    const trial = await trialOf(bench, book.get(name), revised)
    return {
      note: `${trial?.summary ?? `Version ${revised.version} is untested.`} It is not in use until you choose it.`,
      path: pathOf(name, revised.version),
    }
  }

  return {
    async score(name, wish) {
      const evaluator = book.get(name)
      const version = versionOf(evaluator, wish.version)
      const cost = isJudge(evaluator) ? `by ${judgeModel(bench).model}, from the daily budget` : 'by code, at no cost'
      const turnIds = await turnsFor(evaluator, version, wish)
      const sampled = wish.turns === 'sample'
      if (turnIds.length === 0) {
        const hint = sampled ? 'Check the project, or wait for more traffic.' : `Label some at /labelling/${name}.`
        throw new Refusal('conflict', `no ${sampled ? '' : 'labelled '}turn is left to score`, hint)
      }
      const kind = sampled ? `of ${wish.project ?? 'all projects'}, picked by chance,` : 'that people have labelled'
      return {
        description: `Score ${formatCount(turnIds.length, 'turn')} ${kind} with version ${version.version} of ${name}, ${cost}`,
        begin: () =>
          tasks.begin({ kind: 'score', subject: name }, async (io) => ({
            note: summaryOf(await scoreAll(name, version, { turnIds, sampled }, io)),
            path: pathOf(name, version.version),
          })),
      }
    },
    async align(name) {
      const evaluator = vetJudge(book.get(name))
      const { model } = judgeModel(bench)
      const gold = (await goldOf(telemetry, evaluator)).filter(({ good }) => good !== null)
      const problem = tooFewToAlign(gold)
      if (problem) throw new Refusal('conflict', problem, `Label more at /labelling/${name}.`)
      return {
        description:
          `Have ${model} revise ${name} on half of its ${formatCount(gold.length, 'labelled turn')} and test it on the ` +
          'rest, from the daily budget. The version in use stays',
        begin: () => tasks.begin({ kind: 'align', subject: name }, (io) => align(name, versionOf(evaluator), gold, io)),
      }
    },
  }
}

function summaryOf(scores: NewScore[]): string {
  const words = { pass: 'passed', fail: 'failed', unknown: 'could not be told', error: 'gave an error' }
  const counts = Object.entries(words).flatMap(([wanted, word]) => {
    const { length } = scores.filter(({ verdict }) => verdict === wanted)
    return length > 0 ? `${formatCount(length)} ${word}` : []
  })
  return `Scored ${formatCount(scores.length)}: ${formatList(counts)}.`
}
