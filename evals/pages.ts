import type { HasPage } from '../agent/citations.ts'
import { Refusal } from '../agent/refusal.ts'
import type { Datasets } from './datasets/index.ts'
import { versionOf } from './evaluators/book.ts'
import type { Evaluators } from './evaluators/index.ts'
import type { Experiments } from './experiments/index.ts'
import type { Prompts } from './prompts/index.ts'
import type { Replays } from './replays/index.ts'

interface Parts {
  datasets: Datasets
  evaluators: Evaluators
  experiments: Experiments
  prompts: Prompts
  replays: Replays
}

/** Whether a link leads to something that is stored, down to the version and the case that it names. */
export function pageChecker({ datasets, evaluators, experiments, prompts, replays }: Parts): HasPage {
  async function look(page: string, id: string, query: URLSearchParams): Promise<unknown> {
    const [version, against] = ['version', 'against'].map((key) =>
      query.get(key) ? Number(query.get(key)) : undefined,
    )
    const caseId = query.get('case')
    if (page === 'replays') return replays.get(id)
    if (page === 'prompts') return Promise.all([version, against].map((one) => prompts.read(id, one)))
    if (page === 'experiments') return caseId ? experiments.trials(id, caseId) : experiments.get(id)
    if (page !== 'datasets') return versionOf(evaluators.book.get(id), version)
    if (version === undefined && !caseId) return datasets.get(id)
    return (await datasets.read(id, version)).cases.some((one) => !caseId || one.id === caseId)
  }
  return (page, id, query) =>
    look(page, id, query).then(Boolean, (error) => (error instanceof Refusal ? false : Promise.reject(error)))
}
