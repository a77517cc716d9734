import type { Datasets } from '../datasets/index.ts'
import type { Experiments } from '../experiments/index.ts'
import type { Prompts } from '../prompts/index.ts'
import type { Part, Workbench } from '../workbench.ts'

export interface Optimiser extends Part {
  readonly shell?: never
}

export async function openOptimiser(
  _bench: Workbench,
  _parts: { datasets: Datasets; experiments: Experiments; prompts: Prompts },
): Promise<Optimiser> {
  return { tools: [] } as unknown as Optimiser
}
