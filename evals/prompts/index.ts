import type { Part, Workbench } from '../workbench.ts'
import { openBook, type PromptBook } from './book.ts'
import { type Lifted, type Lifting, lift, planLift } from './lift.ts'

export interface Prompts extends Part, PromptBook {
  lift(lifting: Lifting): Promise<Lifted>
}

export async function openPrompts(bench: Omit<Workbench, 'wording'>): Promise<Prompts> {
  const book = await openBook(bench)
  return { ...book, tools: [], lift: async (lifting) => lift(book, await planLift(bench, book, lifting)) }
}
