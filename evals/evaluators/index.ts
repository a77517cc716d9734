import type { Check } from '../checks/check.ts'
import type { Datasets } from '../datasets/index.ts'
import type { Part, Workbench } from '../workbench.ts'

export interface Evaluators extends Part {
  /** Its version in use. Throws a `Refusal` if there is none. */
  read(name: string): { name: string; version: number; check: Check; isAligned: boolean | null }
}

export async function openEvaluators(_bench: Workbench, _parts: { datasets: Datasets }): Promise<Evaluators> {
  return { tools: [] } as unknown as Evaluators
}
