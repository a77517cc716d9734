import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'
import { defineTool, type Tool, type ToolResult } from '../../agent/harness/tool.ts'
import { formatCount, formatList } from '../../store/format.ts'
import { waitAWhile } from '../tasks.ts'
import { digest, digestCase, headline } from './digest.ts'
import { designSchema, type Experiment } from './experiment.ts'
import type { Lab } from './lab.ts'
import type { Plan } from './plan.ts'

const id = z.string().trim().describe('Its id')
const MOST_LISTED = 15

export function experimentTools(lab: Lab): Tool[] {
  async function afterWaiting(experimentId: string, signal: AbortSignal): Promise<ToolResult> {
    await waitAWhile(lab.ended(experimentId), signal)
    const experiment = lab.get(experimentId)
    if (experiment.state !== 'running') return { value: digest(await lab.results(experimentId)) }
    return {
      value: { ...headline(experiment), next: 'Call read_experiment to wait longer, or give the person its page.' },
    }
  }

  return [
    definePlannedTool({
      name: 'start_experiment',
      description:
        "Replays a dataset's cases under each variant, and compares each with the first, once the person approves. It waits a while for the results.",
      input: designSchema.omit({ concurrency: true }),
      async propose(design) {
        const plan = await lab.plan(design)
        return { action: describePlan(plan), plan }
      },
      async run(plan, _, { signal }) {
        const { experimentId } = await lab.run(plan)
        return afterWaiting(experimentId, signal)
      },
    }),
    defineTool({
      name: 'read_experiment',
      description:
        "An experiment's results, after a wait if it still runs. With a case, what each variant did in it. With no id, the latest experiments.",
      input: z.object({ experiment: id.optional(), case: z.string().optional() }),
      async run({ experiment, case: caseId }, { signal }) {
        if (!experiment) return { value: { experiments: lab.list().slice(0, MOST_LISTED).map(headline) } }
        if (!caseId) return afterWaiting(experiment, signal)
        return { value: digestCase(lab.get(experiment), await lab.trials(experiment, caseId)) }
      },
    }),
    defineTool({
      name: 'cancel_experiment',
      description: 'Stops an experiment, once the person approves. The trials that have ended stay.',
      input: z.object({ experiment: id }),
      async approval({ experiment }) {
        const { name, done, total } = lab.get(experiment)
        return `Cancel the experiment "${name}", which has run ${formatCount(done)} of ${formatCount(total, 'trial')}`
      },
      run: async ({ experiment }) => ({ value: headline(await lab.cancel(experiment)) }),
    }),
    defineTool({
      name: 'resume_experiment',
      description: "Runs an experiment's trials that are missing or ended in an error, once the person approves.",
      input: z.object({ experiment: id }),
      async approval({ experiment: experimentId }) {
        const experiment = lab.resumable(experimentId)
        const { name, total, done, errors } = experiment
        return `Resume "${name}": run ${formatCount(total - done + errors, 'trial')} ${against(experiment)}`
      },
      async run({ experiment }, { signal }) {
        await lab.resume(experiment)
        return afterWaiting(experiment, signal)
      },
    }),
  ]
}

function describePlan({ experiment, tryings }: Plan): string {
  const { total, cases, variants, repeats } = experiment
  const sum = [formatCount(cases, 'case'), formatCount(variants.length, 'variant'), formatCount(repeats, 'repeat')]
  const texts = variants.flatMap(({ name, prompt }, place) =>
    prompt?.version === null ? `\nThe prompt of ${name}:\n${tryings[place]?.prompt?.text}` : [],
  )
  return [`Run ${formatCount(total, 'trial')} (${sum.join(' × ')}) ${against(experiment)}`, ...texts].join('\n')
}

function against({ dataset, version, variants, evaluators }: Experiment): string {
  const lines = variants.map(({ name, target, prompt }) => {
    const where =
      target.type === 'http'
        ? `your agent at ${new URL(target.url).href}, whose tools really run`
        : target.type === 'model'
          ? `${target.model}, with tools answered from the recording`
          : `the assistant on ${target.model}${target.settings ? ` with ${JSON.stringify(target.settings)}` : ''}`
    const text = prompt?.version === null ? 'a new text' : `${prompt?.name} v${prompt?.version}`
    return `- ${name}: ${where}. Prompt: ${prompt ? text : 'as recorded'}`
  })
  const judged = evaluators.length > 0 ? [`Evaluators: ${formatList(evaluators.map(({ name }) => name))}`] : []
  return [`on version ${version} of ${dataset}, against:`, ...lines, ...judged].join('\n')
}
