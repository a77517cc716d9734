import { z } from 'zod'
import type { Provider } from '../../agent/harness/provider.ts'
import { noModel, Refusal } from '../../agent/refusal.ts'
import { formatCount } from '../../store/format.ts'
import { type Case, familyOf } from '../case.ts'
import type { Datasets } from '../datasets/index.ts'
import { type Design, designSchema } from '../experiments/experiment.ts'
import type { Experiments } from '../experiments/index.ts'
import type { Trying } from '../experiments/trial.ts'
import { type Prompt, versionOf } from '../prompts/book.ts'
import type { Prompts } from '../prompts/index.ts'
import { isReplayable } from '../prompts/summary.ts'
import { targetSchema } from '../replay/target.ts'
import type { Workbench } from '../workbench.ts'
import { splitCases } from './split.ts'

export const optimisingSchema = designSchema.pick({ dataset: true, evaluators: true, repeats: true }).extend({
  version: z.int().min(0).optional().describe("The prompt's, to start from. By default the one in use"),
  target: targetSchema.optional().describe("By default the assistant for its prompt and skills, else the chat's model"),
  guidance: z.string().trim().max(2000).optional().describe('What the rewrite should or must not do'),
})

export type Optimising = z.output<typeof optimisingSchema>
type ApiTarget = z.output<typeof targetSchema>

export interface Parts {
  datasets: Datasets
  experiments: Experiments
  prompts: Prompts
}

export interface Plan {
  prompt: Prompt
  present: { version: number; text: string }
  guidance: string | undefined
  /** Writes the rewrite. */
  provider: Provider
  working: Case[]
  trying: Trying
  /** Of the experiment, but for its variants. */
  design: Omit<Design, 'variants'> & { caseIds: string[]; repeats: number }
  target: ApiTarget
  heldOutFamilies: number
}

/** In each part. */
const FEWEST_FAMILIES = 2

/** Rejects with a `Refusal` for all that can be known to go wrong before anything is spent. */
export async function planFor(
  { models }: Workbench,
  { datasets, experiments, prompts }: Parts,
  name: string,
  { dataset, evaluators, repeats, guidance, ...asked }: Optimising,
): Promise<Plan> {
  const prompt = await prompts.get(name)
  const present = await prompts.read(name, asked.version)
  const target = targetFor(prompt, asked.target)
  const { version, cases } = await datasets.read(dataset)
  const { working, heldOut } = splitCases(cases, seenBy(prompt, present.version))
  const heldOutFamilies = familiesIn(heldOut)
  if (heldOutFamilies < FEWEST_FAMILIES) throw tooFew(dataset, familiesIn(cases), heldOutFamilies)
  const provider = models.providerFor('chat')
  if (!provider) throw noModel(models)
  const design = { dataset, version, evaluators, repeats, caseIds: heldOut.map(({ id }) => id) }
  const variant = { target, prompt: { name, version: present.version } }
  const trying = (await experiments.plan({ ...design, variants: [variant, variant] })).tryings[0] as Trying
  return { prompt, present, guidance, provider, working, trying, design, target, heldOutFamilies }
}

function targetFor(prompt: Prompt, given: ApiTarget | undefined): ApiTarget {
  const { name, own } = prompt
  if (!isReplayable(prompt))
    throw new Refusal(
      'invalid',
      `no replay runs under ${name}, so a rewrite of it could not be tried`,
      "Edit it yourself. Your own prompts, the assistant's and its skills can be optimised.",
    )
  const target = given ?? { type: own ? 'assistant' : 'model' }
  if (own && target.type !== 'assistant')
    throw new Refusal('invalid', `only the assistant runs under ${name}`, 'Choose the assistant as the target.')
  if (!own && target.type === 'assistant')
    throw new Refusal('invalid', `the assistant does not run under ${name}`, 'Choose a model or your agent.')
  return target
}

/** A version carries what its ancestors were written from, so those cases are no test of it. */
function seenBy(prompt: Prompt, version: number): Set<string> {
  const seen = new Set<string>()
  for (let at: number | null = version; at !== null; at = versionOf(prompt, at).parent)
    for (const id of versionOf(prompt, at).proposal?.shown ?? []) seen.add(id)
  return seen
}

function familiesIn(cases: Case[]): number {
  return new Set(cases.map(familyOf)).size
}

function tooFew(dataset: string, families: number, heldOut: number): Refusal {
  const needed = 2 * FEWEST_FAMILIES
  return families < needed
    ? new Refusal(
        'conflict',
        `${dataset} has too few cases to split: ${families} independent, and it takes ${needed}`,
        'Add turns of other sessions. The turns of one session count as one, as does a case with its variations.',
      )
    : new Refusal(
        'conflict',
        `${dataset} has too few cases to split: ${formatCount(heldOut, 'independent case')} can be held out, and it takes ${FEWEST_FAMILIES}`,
        'The rest repeat another case, or were shown to the model for an earlier version. Add new cases.',
      )
}
