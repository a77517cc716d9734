import type { Check } from '../checks/check.ts'
import type { Datasets } from '../datasets/index.ts'
import type { Part, Workbench } from '../workbench.ts'
import { type Book, isJudge, openBook, versionOf } from './book.ts'

export interface Evaluators extends Part {
  /** Its version in use. Throws a `Refusal` if there is none. `isAligned` is null for all but a judge. */
  read(name: string): { name: string; version: number; check: Check; isAligned: boolean | null }
  book: Book
}

export async function openEvaluators(bench: Workbench, _parts: { datasets: Datasets }): Promise<Evaluators> {
  const book = await openBook(bench.workspace)
  return {
    tools: [],
    book,
    read(name) {
      const evaluator = book.get(name)
      const { version, check } = versionOf(evaluator)
      return { name, version, check, isAligned: isJudge(evaluator) ? false : null }
    },
  }
}
