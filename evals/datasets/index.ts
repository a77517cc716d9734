import type { Case } from '../case.ts'
import type { Part, Workbench } from '../workbench.ts'
import { type Dataset, openShelf } from './shelf.ts'
import { turnReader } from './turn-cases.ts'

export interface Datasets extends Part {
  /** The latest changed first. */
  list(): Dataset[]
  /** As it was at that version, or as it is now. Rejects with a `Refusal` if there is no such dataset or version. */
  read(name: string, version?: number): Promise<{ name: string; version: number; cases: Case[] }>
  /** A case for each request in the turn, in order: most turns have one. Rejects with a `Refusal` that says why there is none. */
  casesOfTurn(turnId: string): Promise<Case[]>
  /** Makes the dataset if there is none, and gives it a new version with just these cases, unless it has them. */
  replace(name: string, cases: Case[], note: string): Promise<{ version: number }>
}

export async function openDatasets(bench: Workbench): Promise<Datasets> {
  const shelf = await openShelf(bench.workspace)
  return {
    tools: [],
    list: shelf.list,
    async read(name, wanted) {
      const { version, cases } = await shelf.open(name, wanted)
      return { name, version, cases: await cases() }
    },
    casesOfTurn: async (turnId) => (await turnReader(bench)(turnId)).all,
    replace: (name, put, note) =>
      shelf.change(name, ({ contents }) => ({ put, remove: [...contents.keys()], note }), 'create'),
  }
}
