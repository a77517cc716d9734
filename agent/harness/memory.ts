import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import pLimit from 'p-limit'
import { stableId } from '../../store/ids.ts'
import { decodeText } from '../../store/text-files.ts'
import type { Wording } from '../wording.ts'

export const MAX_MEMORY = 8000

export const MEMORY_PROMPT = `You keep notes on one person, for an assistant that answers their questions.
Keep what will still help in a later chat: their role, the projects and agents that they look after, the words that they use for things, how they like answers, and whatever they ask to have remembered.
Leave out figures and findings, which go stale, and secrets. Drop what they ask to have forgotten, and what they have since contradicted.`

/** One Markdown file for each user, and one more where they have changed the writer's instructions. */
export interface Memories {
  read(user: string): Promise<string>
  /** How often the user has changed it since the start. */
  edits(user: string): number
  /** An empty text clears it. The background job gives `ifEdits`, and then it is written only if that is still the count. */
  write(user: string, text: string, ifEdits?: number): Promise<boolean>
  instructions(user: string): Promise<string>
  defaultInstructions(): string
  /** An empty text brings back the default. */
  setInstructions(user: string, text: string): Promise<void>
}

export function createMemories(folder: string, wording: Wording): Memories {
  const defaultInstructions = (): string => wording('memory', MEMORY_PROMPT)
  const oneAtATime = pLimit(1)
  const counts = new Map<string, number>()
  const edits = (user: string): number => counts.get(user) ?? 0
  // The hash keeps apart names that a file system would take for the same.
  const pathOf = (user: string, ending: string): string =>
    join(folder, `${user.replace(/[^a-z\d]+/gi, '-').slice(0, 40)}-${stableId(user).slice(0, 12)}${ending}`)
  const read = async (user: string): Promise<string> =>
    (await load(pathOf(user, '.md'))).slice(0, MAX_MEMORY).toWellFormed()
  return {
    read,
    edits,
    defaultInstructions,
    write: (user, text, ifEdits) =>
      oneAtATime(async () => {
        if (ifEdits === undefined) counts.set(user, edits(user) + 1)
        else if (ifEdits !== edits(user)) return false
        await save(pathOf(user, '.md'), text)
        return true
      }),
    instructions: async (user) => (await load(pathOf(user, '.writer.md'))) || defaultInstructions(),
    setInstructions: (user, text) =>
      oneAtATime(() => save(pathOf(user, '.writer.md'), text.trim() === defaultInstructions() ? '' : text)),
  }
}

async function load(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path)).trim()
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return ''
    throw error
  }
}

async function save(path: string, text: string): Promise<void> {
  if (!text.trim()) return rm(path, { force: true })
  await mkdir(dirname(path), { recursive: true, mode: 0o700 })
  await writeFile(`${path}.new`, `${text.trim()}\n`)
  await rename(`${path}.new`, path)
}
