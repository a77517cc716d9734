import { excerpt } from '../../store/format.ts'
import { stableId } from '../../store/ids.ts'
import type { Workspace } from '../../store/workspace.ts'
import { OWN_PROJECT } from '../own-project.ts'

/** Something that a person asked to be told of, in plain words. */
export interface Watch {
  watchId: string
  text: string
  /** Null for all but our own. */
  project: string | null
  createdAt: number
  /** Picks the turns that could be a case, so that a rare one is not left to the random share. */
  sql: string | null
  /** Why there is no such SQL, or it fails. */
  problem: string | null
}

export interface WatchBook {
  /** The oldest first. With a project, those that cover it. */
  list(project?: string): Watch[]
  get(watchId: string): Watch | undefined
  /** Null when there are too many. */
  add(text: string, project: string | null): Promise<Watch | null>
  /** Does nothing to one that has been removed. */
  change(watchId: string, change: Partial<Pick<Watch, 'sql' | 'problem'>>): Promise<void>
  remove(watchId: string): Promise<void>
}

/** All of a project's watches go into each reader's prompt. */
export const MAX_WATCHES = 20

export function issueOfWatch({ watchId }: Watch, project: string): string {
  return stableId(project, 'watch', watchId)
}

export function titleOf({ text }: Watch): string {
  const title = text.replace(
    /^(please )?(tell|alert|warn|notify|show|let) (me|us)( know)? (when|whenever|if) (?=\S)/i,
    '',
  )
  return excerpt(title.charAt(0).toUpperCase() + title.slice(1), 200)
}

/** Equal for texts that differ only in case, spacing and punctuation. */
export function wordsIn(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}_]+|[<>=]/gu) ?? []
  )
}

export async function openWatches(workspace: Workspace): Promise<WatchBook> {
  const watches = await workspace.collection<Watch>('watches')
  const covers = ({ project }: Watch, wanted: string): boolean =>
    project === null ? wanted !== OWN_PROJECT : project === wanted
  return {
    list: (project) =>
      [...watches.items.values()]
        .filter((watch) => project === undefined || covers(watch, project))
        .sort((a, b) => a.createdAt - b.createdAt),
    get: (watchId) => watches.items.get(watchId),
    async add(given, project) {
      const text = given.replace(/\s+/g, ' ').toWellFormed()
      const watchId = stableId(project, ...wordsIn(text))
      const known = watches.items.get(watchId)
      if (known || watches.items.size >= MAX_WATCHES) return known ?? null
      const watch = { watchId, text, project, createdAt: Date.now(), sql: null, problem: null }
      await watches.put(watchId, watch)
      return watch
    },
    async change(watchId, change) {
      const watch = watches.items.get(watchId)
      if (watch) await watches.update(watchId, { ...watch, ...change })
    },
    remove: watches.remove,
  }
}
