import { Refusal } from '../../agent/refusal.ts'
import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { compare, summarise } from './compare.ts'
import type { CaseTrials, Experiment, Results } from './experiment.ts'
import { changeOf } from './observation.ts'
import type { Entry, Records } from './records.ts'

function byVariant({ variants }: Experiment, entries: Entry[]): Entry[][] {
  return variants.map((_, place) => entries.filter(({ variant }) => variant === place))
}

export async function resultsOf(experiment: Experiment, records: Records): Promise<Results> {
  const [headings, entries] = await Promise.all([records.headings(), records.entries()])
  const byCase = groupBy(entries, ({ at }) => at)
  return {
    experiment,
    variants: byVariant(experiment, entries).map((own, place, [baseline = []]) => ({
      summary: summarise(own),
      comparison: place > 0 ? compare(baseline, own) : null,
    })),
    cases: headings.map((heading, at) => ({
      ...heading,
      variants: byVariant(experiment, byCase.get(at) ?? []).map((own, _, [baseline = []]) => ({
        outcomes: own.map(({ outcome }) => outcome),
        change: own.length > 0 && baseline.length > 0 ? changeOf(baseline, own) : null,
        why: own.find(({ why }) => why)?.why ?? '',
      })),
    })),
  }
}

export async function trialsOf(experiment: Experiment, records: Records, caseId: string): Promise<CaseTrials> {
  const place = (await records.headings()).findIndex((heading) => heading.caseId === caseId)
  if (place < 0) throw new Refusal('absent', `this experiment has no case ${excerpt(caseId)}`, 'Its results list them.')
  const entries = (await records.entries()).filter(({ at }) => at === place)
  return {
    case: await records.caseAt(place),
    variants: await Promise.all(byVariant(experiment, entries).map((own) => Promise.all(own.map(records.trialAt)))),
  }
}
