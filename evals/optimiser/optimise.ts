import { setTimeout as sleep } from 'node:timers/promises'
import { SHUTDOWN } from '../../agent/harness/endings.ts'
import { formatCount } from '../../store/format.ts'
import { VERDICTS } from '../experiments/digest.ts'
import type { Results } from '../experiments/experiment.ts'
import type { Experiments } from '../experiments/index.ts'
import { versionOf } from '../prompts/book.ts'
import { pageOf } from '../prompts/summary.ts'
import type { Replayer } from '../replay/index.ts'
import type { Task, TaskIo } from '../tasks.ts'
import type { Workbench } from '../workbench.ts'
import { findFailures } from './failures.ts'
import type { Parts, Plan } from './plan.ts'
import { proposeRewrite } from './rewrite.ts'

const PROGRESS_MS = 250

/** From the failures to a version and its experiment. It never switches. */
export async function optimise(
  bench: Workbench,
  { prompts, experiments, replayer }: Parts & { replayer: Replayer },
  plan: Plan,
  io: TaskIo,
): Promise<Pick<Task, 'note' | 'path'>> {
  const { prompt, present, provider, design, target } = plan
  const { name } = prompt
  const failures = await findFailures(bench, replayer, plan, io)
  io.progress(0, 0, `${provider.model} is writing a version from ${formatCount(failures.length, 'failing case')}…`)
  const { text, note, ...thought } = await proposeRewrite(bench, plan, failures, io.signal)
  const proposal = {
    ...thought,
    model: provider.model,
    dataset: design.dataset,
    shown: failures.map(({ failed }) => failed.id),
    experimentId: null,
  }
  const { version } = await prompts.save(name, { text, note, proposal, parent: present.version, origin: 'optimiser' })
  const { experimentId } = await experiments.run(
    await experiments.plan({
      ...design,
      name: `${name} v${present.version} vs v${version}, on held-out cases`,
      variants: [present.version, version].map((one) => ({ target, prompt: { name, version: one } })),
    }),
  )
  // A text that was there already may have been written from other cases too.
  const earlier = versionOf(await prompts.get(name), version).proposal?.shown ?? []
  const shown = [...new Set([...earlier, ...proposal.shown])]
  await prompts.setProposal(name, version, { ...proposal, shown, experimentId })
  await follow(experiments, experimentId, `Trying version ${version} on the held-out cases…`, io)
  const outcome = outcomeOf(await experiments.results(experimentId))
  return { note: `It proposes version ${version}, and has switched nothing. ${outcome}`, path: pageOf(name, version) }
}

async function follow(experiments: Experiments, id: string, note: string, { signal, progress }: TaskIo): Promise<void> {
  const ended = experiments.ended(id)
  ended.catch(() => undefined)
  for (let now = experiments.get(id); now.state === 'running' && !signal.aborted; now = experiments.get(id)) {
    progress(now.done, now.total, note)
    await Promise.race([ended, sleep(PROGRESS_MS)])
  }
  // A server that stops leaves the experiment to be resumed.
  if (signal.aborted && signal.reason !== SHUTDOWN) await experiments.cancel(id)
  signal.throwIfAborted()
}

function outcomeOf({ experiment: { state, note, cases }, variants }: Results): string {
  const comparison = variants[1]?.comparison
  if (state !== 'done' || !comparison) return `Its experiment did not finish, and can be resumed. ${note}`.trim()
  const { fixed, broken, flaky } = comparison.cases
  const counts = `it fixed ${fixed.length} and broke ${broken.length}${flaky.length > 0 ? `, and ${flaky.length} went both ways` : ''}`
  return `Of ${formatCount(cases, 'held-out case')} ${counts}. Pass rate: ${VERDICTS[comparison.quality.verdict]}.`
}
