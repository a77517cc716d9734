import type { Part, Workbench } from '../workbench.ts'
import { type Lab, openLab } from './lab.ts'
import type { Parts } from './plan.ts'
import { experimentTools } from './tools.ts'

/**
 * `run(await plan(design))` starts one, `ended` waits for it, and `results` compares its variants.
 * Without storage, the same is `runTrial` (trial.ts), `observe` (observation.ts) and `compare` (compare.ts).
 */
export type Experiments = Lab & Part

export async function openExperiments(bench: Workbench, parts: Parts): Promise<Experiments> {
  const lab = await openLab(bench, parts)
  return { ...lab, tools: experimentTools(lab) }
}
