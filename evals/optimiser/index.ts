import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'
import { formatCount, formatList } from '../../store/format.ts'
import { FEWEST } from '../experiments/interval.ts'
import type { Prompt } from '../prompts/book.ts'
import type { Replayer } from '../replay/index.ts'
import { afterWaiting, type Task } from '../tasks.ts'
import type { Part, Workbench } from '../workbench.ts'
import { optimise } from './optimise.ts'
import { type Optimising, optimisingSchema, type Parts, type Plan, planFor } from './plan.ts'

export interface Optimiser extends Part {
  /** Rejects with a `Refusal`, and spends nothing, if it could not come to a result. */
  optimise(name: string, asked: Optimising): Promise<Task>
  latest(prompt: Prompt): Task | null
}

export async function openOptimiser(bench: Workbench, parts: Parts & { replayer: Replayer }): Promise<Optimiser> {
  const { tasks } = bench
  const begin = (plan: Plan): Promise<Task> =>
    tasks.begin({ kind: 'optimise', subject: plan.prompt.name }, (io) => optimise(bench, parts, plan, io))

  const tool = definePlannedTool({
    name: 'optimise_prompt',
    description:
      'Has a model rewrite a prompt from the failing cases of half a dataset, and tries the new version on the other half, once the person approves. It does not switch.',
    input: optimisingSchema.extend({ name: z.string().trim().describe("The prompt's") }),
    async propose(call) {
      const plan = await planFor(bench, parts, call.name, call)
      return { action: describe(plan), plan }
    },
    run: async (plan, _, { signal }) => afterWaiting(tasks, (await begin(plan)).taskId, signal),
  })

  return {
    tools: [tool],
    optimise: async (name, asked) => begin(await planFor(bench, parts, name, asked)),
    latest({ name, versions }) {
      const task = tasks.latest('optimise', name)
      // A deleted prompt may have had the same name.
      return task && task.startedAt >= (versions[0]?.savedAt ?? 0) ? task : null
    },
  }
}

function describe({ prompt, present, provider, working, design, trying, guidance, heldOutFamilies }: Plan): string {
  const { dataset, caseIds, repeats, evaluators = [] } = design
  const { target } = trying
  const replays = formatCount(working.length + 2 * repeats * caseIds.length, 'replay')
  const model = 'model' in target ? target.model : ''
  const where = target.type === 'http' ? `your agent at ${target.url}, whose tools really run` : model
  return [
    `Optimise version ${present.version} of ${prompt.name} on ${dataset}, in up to ${replays}. Nothing is switched`,
    `Against: ${target.type === 'assistant' ? 'the assistant on ' : ''}${where}`,
    `${provider.model} rewrites it from the failures among ${formatCount(working.length, 'case')}, and ${caseIds.length} are held out.`,
    heldOutFamilies < FEWEST &&
      `A verdict takes ${FEWEST} independent held-out cases, and there are ${heldOutFamilies}.`,
    evaluators.length > 0 && `Evaluators: ${formatList(evaluators)}`,
    guidance && `Guidance: ${guidance}`,
  ]
    .filter(Boolean)
    .join('\n')
}
