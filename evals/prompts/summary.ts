import { ASSISTANT_PROMPT_NAME } from '../../agent/wording.ts'
import { type Prompt, type PromptBook, versionOf } from './book.ts'
import { patchOf } from './patch.ts'

export interface Summary {
  name: string
  kind: 'user' | 'agent' | 'skill'
  description: string
  inUse: number
  first: number
  latest: number
  changedAt: number | null
  isOutdated: boolean
  isReplayable: boolean
}

export function pageOf(name: string, version: number | null = null): string {
  return `/prompts/${encodeURIComponent(name)}${version === null ? '' : `?version=${version}`}`
}

/** Of our own agents, only the assistant is a target. */
export function isReplayable({ name, own }: Prompt): boolean {
  return own?.kind !== 'agent' || name === ASSISTANT_PROMPT_NAME
}

export function summaryOf(prompt: Prompt): Summary {
  const { name, own, inUse, versions, switches } = prompt
  return {
    name,
    kind: own?.kind ?? 'user',
    description: own?.description ?? '',
    inUse,
    first: own ? 0 : 1,
    latest: versions.at(-1)?.version ?? 0,
    changedAt: Math.max(versions.at(-1)?.savedAt ?? 0, switches.at(-1)?.at ?? 0) || null,
    isOutdated: versionOf(prompt, inUse).base !== versions[0]?.base,
    isReplayable: isReplayable(prompt),
  }
}

/** By default, what the latest version would change, or has changed. */
export async function compareVersions(
  book: PromptBook,
  name: string,
  wanted: { from?: number | undefined; to?: number | undefined },
): Promise<{ from: number; to: number; patch: string }> {
  const prompt = await book.get(name)
  const { version: to, parent } = versionOf(prompt, wanted.to ?? summaryOf(prompt).latest)
  const from = wanted.from ?? (to === prompt.inUse ? (parent ?? to) : prompt.inUse)
  const side = async (version: number): Promise<{ label: string; text: string }> => ({
    label: `${name}, version ${version}`,
    text: await book.textOf(prompt, versionOf(prompt, version).hash),
  })
  return { from, to, patch: patchOf(await side(from), await side(to)) }
}
