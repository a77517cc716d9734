import type { HasPage } from '../agent/citations.ts'
import type { Case } from './case.ts'
import { type Datasets, openDatasets } from './datasets/index.ts'
import { type Evaluators, openEvaluators } from './evaluators/index.ts'
import { type Experiments, openExperiments } from './experiments/index.ts'
import { runTrial, type Trial, type Trying } from './experiments/trial.ts'
import { type Optimiser, openOptimiser } from './optimiser/index.ts'
import { pageChecker } from './pages.ts'
import { openPrompts, type Prompts } from './prompts/index.ts'
import { openReplayer, type Replayer, type ReplayOptions } from './replay/index.ts'
import { openReplays, type Replays } from './replays/index.ts'
import { openTasks, type Tasks, waitTool } from './tasks.ts'
import type { Part, Workbench } from './workbench.ts'

export interface Evals extends Required<Part> {
  datasets: Datasets
  replayer: Replayer
  replays: Replays
  prompts: Prompts
  evaluators: Evaluators
  experiments: Experiments
  optimiser: Optimiser
  /** Replays and checks one case, outside any experiment. */
  tryCase(tried: Case, trying: Trying, signal: AbortSignal): Promise<Trial>
  tasks: Tasks
  hasPage: HasPage
}

export async function openEvals(
  given: Omit<Workbench, 'tasks' | 'wording' | 'switchedAt' | 'hasPage'>,
  replayOptions: ReplayOptions,
): Promise<Evals> {
  const tasks = await openTasks(given.workspace, given.onError)
  const prompts = await openPrompts(given)
  const hasPage: HasPage = (...link) => pageChecker(parts)(...link)
  const bench = { ...given, tasks, hasPage, wording: prompts.wording, switchedAt: prompts.switchedAt }
  const datasets = await openDatasets(bench)
  const replayer = await openReplayer(bench, replayOptions)
  const replays = await openReplays(bench, { datasets, prompts, replayer })
  const evaluators = await openEvaluators(bench)
  const experiments = await openExperiments(bench, { datasets, replayer, prompts, evaluators })
  const optimiser = await openOptimiser(bench, { datasets, experiments, prompts, replayer })
  const parts = { prompts, datasets, replayer, replays, evaluators, experiments, optimiser }
  const all: Part[] = Object.values(parts)
  return {
    ...parts,
    tryCase: (tried, trying, signal) => runTrial(bench, replayer, tried, trying, signal),
    tasks,
    hasPage,
    tools: [...all.flatMap(({ tools }) => tools), waitTool(tasks)],
    start() {
      for (const part of all) part.start?.()
    },
    notice() {
      for (const part of all) part.notice?.()
    },
    async stop() {
      await tasks.stop()
      for (const part of all.toReversed()) await part.stop?.()
    },
  }
}
