import { groupBy } from '../../store/group.ts'
import type { Issue, TraitCounts } from '../../store/issues.ts'
import { chanceOfExcess } from './statistics.ts'

/** Something that an issue's turns have far more often than the rest, by more than chance explains. */
export interface Difference {
  name: string
  value: string
  /** It is about this version and all that came after it. */
  since: boolean
  affectedShare: number
  othersShare: number
  /** The chance of so large a difference by luck, allowing for the number of comparisons. */
  pValue: number
  text: string
}

const MAX_P_VALUE = 0.01
/** A difference must be large as well as certain: in how many of the affected turns, and how much likelier. */
const MIN_AFFECTED_SHARE = 0.3
const MIN_ODDS_RATIO = 3
const MAX_SHOWN = 5

const IS_RELEASE = /version|release|revision|commit|build|^prompt$/i

type Candidate = Omit<TraitCounts['traits'][number], 'firstSeen'> & { since: boolean }

export function findDifferences(counts: TraitCounts, { tool }: Pick<Issue, 'tool'>): Difference[] {
  const { affected, others } = counts
  if (others === 0) return []
  const candidates = [...groupBy(counts.traits, (trait) => trait.name)]
    .flatMap(([name, values]) => [
      ...values.map((value) => ({ ...value, since: false })),
      ...(IS_RELEASE.test(name) ? laterReleases(values, counts) : []),
    ])
    .filter(({ name, value }) => !(name === 'tool' && value === tool))

  const sound = candidates.flatMap((candidate) => {
    const [affectedShare, othersShare] = [candidate.affected / affected, candidate.others / others]
    const large = affectedShare * (1 - othersShare) >= MIN_ODDS_RATIO * othersShare * (1 - affectedShare)
    if (affectedShare < MIN_AFFECTED_SHARE || affectedShare <= othersShare || !large) return []
    const chance = chanceOfExcess(
      { hits: candidate.affected, total: affected },
      { hits: candidate.others, total: others },
    )
    // Bonferroni's correction: among enough traits, some will always differ by luck.
    const pValue = chance * candidates.length
    const { name, value, since } = candidate
    const text = describe(candidate, affectedShare, othersShare, counts.sameTool ? tool : null)
    return pValue <= MAX_P_VALUE ? { name, value, since, affectedShare, othersShare, pValue, text } : []
  })
  sound.sort((a, b) => a.pValue - b.pValue || Number(b.since) - Number(a.since))
  return [...groupBy(sound, (difference) => difference.name).values()].map(([best]) => best).slice(0, MAX_SHOWN)
}

/** Each release together with those first seen after it, which are in order of that time. */
function laterReleases(releases: TraitCounts['traits'], totals: TraitCounts): Candidate[] {
  let [affected, others] = [0, 0]
  const sums = releases
    .slice(1)
    .reverse()
    .map((release) => {
      affected += release.affected
      others += release.others
      return { ...release, affected, others, since: true }
    })
  // A turn can have several values of one name, and then they do not add up.
  return affected <= totals.affected && others <= totals.others ? sums : []
}

function describe(
  { name, value, since }: Candidate,
  affectedShare: number,
  othersShare: number,
  tool: string | null,
): string {
  const percent = (share: number): string =>
    `${share > 0 && share < 0.01 ? 'under 1' : Math.min(share < 1 ? 99 : 100, Math.round(share * 100))}%`
  const have = since ? `are since ${name} ${value}` : name === 'tool' ? `call ${value}` : `have ${name} ${value}`
  const rest = tool ? `the other turns that call ${tool}` : 'the other turns'
  return `${affectedShare === 1 ? 'All' : percent(affectedShare)} ${have}, against ${othersShare === 0 ? 'none' : percent(othersShare)} of ${rest}`
}
