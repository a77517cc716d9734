import type { Datasets } from '../datasets/index.ts'
import type { Evaluators } from '../evaluators/index.ts'
import type { Prompts } from '../prompts/index.ts'
import type { Replayer } from '../replay/index.ts'
import type { Part, Workbench } from '../workbench.ts'

export interface Experiments extends Part {
  readonly shell?: never
}

export async function openExperiments(
  _bench: Workbench,
  _parts: { datasets: Datasets; replayer: Replayer; prompts: Prompts; evaluators: Evaluators },
): Promise<Experiments> {
  return { tools: [] } as unknown as Experiments
}
