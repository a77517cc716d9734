import type { Part, Workbench } from '../workbench.ts'
import { openBook, type PromptBook } from './book.ts'
import { type Lift, type Lifted, type Lifting, lift, planLift } from './lift.ts'
import { promptTools } from './tools.ts'

export interface Prompts extends Part, PromptBook {
  lift(lifting: Lifting): Promise<Lifted>
}

export async function openPrompts(
  bench: Pick<Workbench, 'workspace' | 'skills' | 'telemetry' | 'record'>,
): Promise<Prompts> {
  const book = await openBook(bench)
  const plan = (lifting: Lifting): Promise<Lift> => planLift(bench, book, lifting)
  return { ...book, tools: promptTools(book, plan), lift: async (lifting) => lift(book, await plan(lifting)) }
}
