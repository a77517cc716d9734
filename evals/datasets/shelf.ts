import pLimit from 'p-limit'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { randomId } from '../../store/ids.ts'
import type { Workspace } from '../../store/workspace.ts'
import { privacyOf } from '../admins-only.ts'
import { type Case, nameSchema } from '../case.ts'
import { LIMITS } from './limits.ts'
import { type Contents, contentsAt, type Entry, entryFor, readCases, type Stored } from './versions.ts'

/** What is held in memory of a dataset. Its versions and cases are in the journal. */
export interface Dataset {
  name: string
  description: string
  /** 0 until it has had a case. */
  version: number
  cases: number
  synthetic: number
  createdAt: number
  changedAt: number
  collecting: Collecting[]
  /** For good, since its earlier versions stay. */
  adminsOnly?: true | undefined
}

export interface Collecting {
  issueId: string
  title: string
  /** Only turns that began after this are taken. */
  since: number
  added: number
  max: number
  /** Why it has stopped short of that, such as that the dataset is full. */
  problem: string | null
}

/** A dataset at one version. */
export interface Opened {
  dataset: Dataset
  version: number
  /** By id, in the order of the ids. */
  contents: Contents
  /** Every version that it has, later ones too. */
  entries: Entry[]
  /** All of them, unless some are named. */
  cases(some?: Stored[]): Promise<Case[]>
}

export interface Change {
  put?: Case[]
  remove?: string[]
  note: string
}

export interface Changed {
  version: number
  /** How many it has now. */
  cases: number
  added: number
  changed: number
  removed: number
}

export interface Shelf {
  list(): Dataset[]
  has(name: string): boolean
  get(name: string): Dataset
  open(name: string, version?: number): Promise<Opened>
  create(name: string, description: string): Promise<Dataset>
  update(
    name: string,
    edit: (dataset: Dataset) => Partial<Pick<Dataset, 'description' | 'collecting'>>,
  ): Promise<Dataset>
  remove(name: string): Promise<void>
  /** No dataset changes while this work runs. */
  exclusively(work: () => Promise<void>): Promise<void>
  /** All or nothing, and one at a time. A change that changes nothing makes no version. */
  change(name: string, decide: (now: Opened) => Change | Promise<Change>, ifAbsent?: 'create'): Promise<Changed>
}

export type Head = Dataset & { log: string }

export async function openShelf({ collection, journal }: Workspace): Promise<Shelf> {
  const heads = await collection<Head>('datasets')
  const oneAtATime = pLimit(1)
  const shown = ({ log: _, ...dataset }: Head): Dataset => dataset

  function headOf(name: string): Head {
    const head = heads.items.get(name)
    if (head) return head
    const names = [...heads.items.keys()].slice(0, 20).join(', ')
    throw new Refusal(
      'absent',
      `there is no dataset ${excerpt(name)}`,
      names ? `There are: ${names}.` : 'There is none yet.',
    )
  }

  function newHead(name: string, description = ''): Head {
    const fault = nameSchema.safeParse(name).error?.issues[0]?.message
    if (fault) throw new Refusal('invalid', `${JSON.stringify(excerpt(name))} cannot name a dataset`, `${fault}.`)
    if (heads.items.has(name))
      throw new Refusal('conflict', `there is a dataset ${name} already`, 'Choose another name.')
    if (heads.items.size >= LIMITS.datasets)
      throw new Refusal('conflict', `there are ${LIMITS.datasets} datasets, which is the limit`, 'Delete one first.')
    const createdAt = Date.now()
    const log = `dataset-${randomId()}`
    return {
      name,
      description,
      version: 0,
      cases: 0,
      synthetic: 0,
      createdAt,
      changedAt: createdAt,
      collecting: [],
      log,
    }
  }

  async function open(head: Head, wanted?: number): Promise<Opened> {
    const entries = await journal.read<Entry>(head.log)
    const version = wanted ?? entries.length
    if (!Number.isInteger(version) || version < 0 || version > entries.length) {
      const hint = `It has ${formatCount(entries.length, 'version')}.`
      throw new Refusal('absent', `${head.name} has no version ${version}`, hint)
    }
    const contents = contentsAt(entries, version)
    const cases = (some = [...contents.values()]): Promise<Case[]> => readCases(journal, head.log, some)
    return { dataset: shown(head), version, contents, entries, cases }
  }

  async function save(head: Head): Promise<Dataset> {
    await heads.put(head.name, head)
    return shown(head)
  }

  return {
    list: () => [...heads.items.values()].map(shown).sort((a, b) => b.changedAt - a.changedAt),
    exclusively: oneAtATime,
    has: (name) => heads.items.has(name),
    get: (name) => shown(headOf(name)),
    open: async (name, version) => open(headOf(name), version),
    create: (name, description) => oneAtATime(() => save(newHead(name, description))),
    update: (name, edit) => oneAtATime(() => save({ ...headOf(name), ...edit(headOf(name)) })),
    remove: (name) =>
      oneAtATime(async () => {
        const { log } = headOf(name)
        await heads.remove(name)
        await journal.remove(log)
      }),
    change: (name, decide, ifAbsent) =>
      oneAtATime(async () => {
        const before = ifAbsent && !heads.items.has(name) ? newHead(name) : headOf(name)
        const now = await open(before)
        const change = await decide(now)
        const { entry, files, after, ...counts } = entryFor(now, change)
        const head = { ...before, ...privacyOf(change.put ?? []) }
        if (head.adminsOnly !== before.adminsOnly) await save(head)
        const isChange = counts.added + counts.changed + counts.removed > 0
        const version = now.version + Number(isChange)
        // The entry is what makes it so. Files that a crash leaves without one are never read.
        for (const [file, text] of files) await journal.saveFile(head.log, file, text)
        if (isChange) await journal.append(head.log, version, entry)
        const synthetic = after.filter((stored) => stored.synthetic).length
        if (version !== heads.items.get(name)?.version)
          await save({ ...head, version, cases: after.length, synthetic, changedAt: entry.at })
        return { version, cases: after.length, ...counts }
      }),
  }
}
