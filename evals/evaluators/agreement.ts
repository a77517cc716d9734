import { formatCount } from '../../store/format.ts'
import type { Workbench } from '../workbench.ts'
import type { Evaluator, Version } from './book.ts'
import { describeLack, type Gold, goldOf, lacking, type Pair, pairsOf } from './gold.ts'
import { type Confusion, chanceOfSplit, type Kappa, kappaOf } from './kappa.ts'

export const STANDINGS = ['not-aligned-yet', 'disagrees', 'aligned'] as const

export interface Agreement {
  standing: (typeof STANDINGS)[number]
  /** Why it stands so, and what to do next. */
  summary: string
  confusion: Confusion
  kappa: Kappa | null
  /** How many more labelled turns it takes, of each kind. */
  needed: { pass: number; fail: number }
  /** Labelled turns that count, and have no verdict of this version's. */
  unscored: string[]
  /** Turns on which people are evenly split. */
  tied: number
  disagreements: Pair[]
}

/** A revision against the version that it was made from, on the held-out turns that both have judged. */
export interface Trial {
  parent: number
  turns: number
  before: Kappa | null
  after: Kappa | null
  fixed: number
  broken: number
  outcome: 'better' | 'worse' | 'unclear'
  summary: string
}

const LEAST_OF_EACH = 10
const GOOD_KAPPA = 0.6
const LEAST_LOW = 0.4

function confusionOf(pairs: Pair[]): Confusion {
  const count = (good: boolean, agrees: boolean): number =>
    pairs.filter((pair) => pair.good === good && pair.agrees === agrees).length
  return {
    bothPass: count(true, true),
    bothFail: count(false, true),
    missed: count(false, false),
    falseAlarms: count(true, false),
  }
}

export async function agreementOf(bench: Workbench, evaluator: Evaluator, of: Version): Promise<Agreement> {
  const gold = (await goldOf(bench.telemetry, evaluator)).filter(({ isHeldOut }) => isHeldOut || !of.heldOutOnly)
  const { pairs, unscored } = await pairsOf(bench, gold, { evaluator: evaluator.name, version: of.version })
  const confusion = confusionOf(pairs)
  const kappa = kappaOf(confusion)
  const needed = lacking([...pairs, ...unscored], LEAST_OF_EACH)
  return {
    ...standingOf(pairs, unscored, kappa, of.heldOutOnly),
    confusion,
    kappa,
    needed,
    unscored: unscored.map(({ turnId }) => turnId),
    tied: gold.filter(({ good }) => good === null).length,
    disagreements: pairs.filter(({ agrees }) => !agrees).reverse(),
  }
}

function standingOf(
  pairs: Pair[],
  unscored: Gold[],
  kappa: Kappa | null,
  heldOutOnly: boolean,
): Pick<Agreement, 'standing' | 'summary'> {
  const notYet = (summary: string): ReturnType<typeof standingOf> => ({ standing: 'not-aligned-yet', summary })
  const lack = describeLack(lacking([...pairs, ...unscored], LEAST_OF_EACH))
  if (lack) return notYet(`It needs ${lack}${heldOutOnly ? ', in the half of the sessions that is held out' : ''}.`)
  if (!kappa || describeLack(lacking(pairs, LEAST_OF_EACH)))
    return notYet(`There are enough labels, but it has yet to judge ${formatCount(unscored.length)} of their turns.`)
  const differs = `${formatCount(pairs.filter(({ agrees }) => !agrees).length)} of ${formatCount(pairs.length, 'turn')}`
  if (kappa.value < GOOD_KAPPA)
    return { standing: 'disagrees', summary: `It differs from people on ${differs}. Do not go by its scores.` }
  if (kappa.low < LEAST_LOW)
    return notYet(`It differs from people on ${differs}, which are too few to rule out poor agreement. Label more.`)
  return { standing: 'aligned', summary: `It differs from people on ${differs}.` }
}

export async function trialOf(
  bench: Workbench,
  evaluator: Evaluator,
  { version, parent }: Version,
): Promise<Trial | null> {
  if (parent === null) return null
  const heldOut = (await goldOf(bench.telemetry, evaluator)).filter(({ isHeldOut }) => isHeldOut)
  const judgedBy = async (wanted: number, gold: Gold[]): Promise<Pair[]> =>
    (await pairsOf(bench, gold, { evaluator: evaluator.name, version: wanted })).pairs
  const after = await judgedBy(version, await judgedBy(parent, heldOut))
  const before = await judgedBy(parent, after)
  if (after.length === 0) return null
  const fixed = after.filter(({ agrees }, index) => agrees && !before[index]?.agrees).length
  const broken = after.filter(({ agrees }, index) => !agrees && before[index]?.agrees).length
  const outcome = chanceOfSplit(fixed, broken) > 0.05 ? 'unclear' : fixed > broken ? 'better' : 'worse'
  const meaning = outcome === 'unclear' ? 'That is too little to tell them apart.' : `It is ${outcome}, beyond chance.`
  return {
    parent,
    turns: after.length,
    before: kappaOf(confusionOf(before)),
    after: kappaOf(confusionOf(after)),
    fixed,
    broken,
    outcome,
    summary:
      `On ${formatCount(after.length, 'held-out turn')}, version ${version} gets ${formatCount(fixed)} right that ` +
      `version ${parent} got wrong, and ${formatCount(broken)} wrong that it got right. ${meaning}`,
  }
}
