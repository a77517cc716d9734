import type { Case } from '../case.ts'
import type { Part, Workbench } from '../workbench.ts'

export interface Datasets extends Part {
  /** As it was at that version, or as it is now. Rejects with a `Refusal` if there is no such dataset or version. */
  read(name: string, version?: number): Promise<{ name: string; version: number; cases: Case[] }>
  /** A case for each request in the turn, in order: most turns have one. Rejects with a `Refusal` that says why there is none. */
  casesOfTurn(turnId: string): Promise<Case[]>
  /** Makes the dataset if there is none, and gives it a new version with just these cases. */
  replace(name: string, cases: Case[], note: string): Promise<{ version: number }>
}

export async function openDatasets(_bench: Workbench): Promise<Datasets> {
  return { tools: [] } as unknown as Datasets
}
