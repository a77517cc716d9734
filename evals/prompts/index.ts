import type { Wording } from '../../agent/wording.ts'
import type { Part, Workbench } from '../workbench.ts'

export interface Prompts extends Part {
  wording: Wording
  /** That version, or the one in use. Rejects with a `Refusal` if there is none. Version 0 of our own is the built-in text. */
  read(name: string, version?: number): Promise<{ name: string; version: number; text: string }>
}

export async function openPrompts(_bench: Omit<Workbench, 'wording'>): Promise<Prompts> {
  return { tools: [], wording: (_: string, builtIn: string) => builtIn } as unknown as Prompts
}
