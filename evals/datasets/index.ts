import type { Case } from '../case.ts'
import type { Part, Workbench } from '../workbench.ts'
import { type Browsing, browse } from './browsing.ts'
import { type Changes, changesTo } from './changes.ts'
import { type Collector, createCollector } from './collecting.ts'
import { type Dataset, openShelf, type Shelf } from './shelf.ts'
import { createSynthesiser, type Synthesiser } from './synthesis.ts'
import { datasetTools } from './tools.ts'
import { turnReader } from './turn-cases.ts'

/** What cannot be done is a `Refusal`, as for a dataset, a version or a case that is not there. */
export interface Datasets
  extends Pick<Part, 'tools'>,
    Pick<Shelf, 'exclusively'>,
    Browsing,
    Changes,
    Collector,
    Synthesiser {
  /** The latest changed first. */
  list(): Dataset[]
  get(name: string): Dataset
  create(name: string, description: string): Promise<Dataset>
  describe(name: string, description: string): Promise<Dataset>
  /** With all its versions. */
  remove(name: string): Promise<void>
  /** As it was at that version, or as it is now. */
  read(name: string, version?: number): Promise<{ name: string; version: number; cases: Case[] }>
  /** A case for each request in the turn, in order: most turns have one. Rejects with a `Refusal` that says why there is none. */
  casesOfTurn(turnId: string): Promise<Case[]>
}

export async function openDatasets(bench: Workbench): Promise<Datasets> {
  const shelf = await openShelf(bench.workspace)
  const { list, get, create, remove, exclusively } = shelf
  const datasets: Omit<Datasets, 'tools'> = {
    ...browse(shelf),
    ...changesTo(shelf, bench),
    ...createCollector(shelf, bench),
    ...createSynthesiser(shelf, bench),
    list,
    get,
    create,
    remove,
    exclusively,
    describe: (name, description) => shelf.update(name, () => ({ description })),
    async read(name, wanted) {
      const { version, cases } = await shelf.open(name, wanted)
      return { name, version, cases: await cases() }
    },
    casesOfTurn: async (turnId) => (await turnReader(bench)(turnId)).all,
  }
  return { ...datasets, tools: datasetTools(datasets, shelf, bench) }
}
