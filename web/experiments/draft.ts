import type { Design, Target } from '../../api/types.ts'
import type { PromptSummary } from '../data/prompts.ts'
import type { ExperimentsSearch } from './search.ts'

/** A variant as the form holds it. */
export interface Draft {
  key: number
  name: string
  target: Target
  prompt: Design['variants'][number]['prompt']
}

/** The assistant's own prompts and skills mean nothing to any other target. */
export function isAssistants({ kind, name }: PromptSummary): boolean {
  return kind === 'skill' || name === 'assistant'
}

/** A version that the address names stands against the one in use, or against the recording if that is itself. */
export function firstDrafts({ prompt: name, version }: ExperimentsSearch, prompts: PromptSummary[]): Draft[] {
  const stored = prompts.find((prompt) => prompt.name === name)
  const target: Target = { type: stored && isAssistants(stored) ? 'assistant' : 'model' }
  const tried = stored && { name: stored.name, version: version ?? stored.latest }
  const baseline = stored && tried?.version !== stored.inUse ? { name: stored.name, version: stored.inUse } : undefined
  return [baseline, tried].map((prompt, key) => ({ key, name: '', target, prompt }))
}

export function variantOf({ name, target, prompt }: Draft): Design['variants'][number] {
  return { name: name.trim() || undefined, target, prompt }
}
