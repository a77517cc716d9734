import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { stableId } from '../../store/ids.ts'
import type { Journal } from '../../store/workspace.ts'
import { type Case, caseSchema } from '../case.ts'
import { LIMITS, MIB } from './limits.ts'
import { byId, lineOf } from './lines.ts'
import type { Change, Changed, Opened } from './shelf.ts'

// A version is an entry that says what changed. A case's line is stored once, whichever versions have it.

export interface Stored {
  id: string
  digest: string
  bytes: number
  synthetic: boolean
  /** Where its line is. */
  file: string
  index: number
}

export interface Entry extends Omit<Changed, 'version'> {
  at: number
  note: string
  put: Stored[]
  dropped: string[]
}

export type Contents = ReadonlyMap<string, Stored>

/** Lines share files of about this size: few reads for a whole dataset, and a small one for one case. */
const FILE_BYTES = MIB

export function contentsAt(entries: Entry[], version: number): Contents {
  const contents = new Map<string, Stored>()
  for (const { put, dropped } of entries.slice(0, version)) {
    for (const id of dropped) contents.delete(id)
    for (const stored of put) contents.set(stored.id, stored)
  }
  return new Map([...contents.values()].sort(byId).map((stored) => [stored.id, stored]))
}

export async function readCases(journal: Journal, log: string, some: Stored[]): Promise<Case[]> {
  const cases: Case[] = []
  for (const [file, within] of groupBy(some, (stored) => stored.file)) {
    const lines = (await journal.readFile(log, file))?.split('\n')
    if (!lines) throw new Refusal('absent', 'the dataset has just been deleted', 'Choose another.')
    for (const { index } of within) cases.push(caseSchema.parse(JSON.parse(lines[index] ?? '')))
  }
  return cases.sort(byId)
}

type Plan = Omit<Changed, 'version' | 'cases'> & { entry: Entry; files: Map<string, string>; after: Stored[] }

/** What to write for a change. It throws a `Refusal` for one that goes past a limit. */
export function entryFor(
  { dataset, version, contents, entries }: Opened,
  { put = [], remove = [], note }: Change,
): Plan {
  const known = new Map(entries.flatMap((entry) => entry.put).map((stored) => [stored.digest, stored]))
  const files: string[][] = []
  let filled = FILE_BYTES
  function store(one: Case): Stored {
    const line = lineOf(one)
    const [digest, bytes] = [stableId(line), Buffer.byteLength(line) + 1]
    if (bytes > LIMITS.caseBytes) throw tooLarge(one.id, bytes)
    const earlier = known.get(digest)
    if (earlier) return earlier
    if (filled >= FILE_BYTES) {
      files.push([])
      filled = 0
    }
    filled += bytes
    const index = (files.at(-1)?.push(line) ?? 0) - 1
    return {
      id: one.id.trim(),
      digest,
      bytes,
      synthetic: !!one.synthetic,
      file: `${version + 1}.${files.length}`,
      index,
    }
  }

  const given = new Map(put.map(store).map((stored) => [stored.id, stored]))
  if (given.size < put.length) throw new Refusal('invalid', 'two cases have the same id', 'Give each its own.')
  const dropped = [...new Set(remove)].filter((id) => contents.has(id) && !given.has(id))
  const news = [...given.values()].filter(({ id, digest }) => contents.get(id)?.digest !== digest)
  const next = new Map([...contents, ...given])
  for (const id of dropped) next.delete(id)
  const after = [...next.values()]
  checkRoom(dataset.name, after)

  const added = news.filter(({ id }) => !contents.has(id)).length
  const counts = { added, changed: news.length - added, removed: dropped.length }
  return {
    ...counts,
    after,
    entry: { ...counts, at: Date.now(), note: excerpt(note, 300), cases: after.length, put: news, dropped },
    files: new Map(files.map((lines, index) => [`${version + 1}.${index + 1}`, lines.join('\n')])),
  }
}

const inMib = (bytes: number): string => `${Math.ceil((bytes / MIB) * 10) / 10} MiB`

export function tooLarge(id: string, bytes: number): Refusal {
  return new Refusal(
    'invalid',
    `the case ${excerpt(id)} is ${inMib(bytes)}, and the limit is ${inMib(LIMITS.caseBytes)}`,
    'Shorten its history or its results, or leave it out.',
  )
}

function checkRoom(name: string, after: Stored[]): void {
  const bytes = after.reduce((sum, stored) => sum + stored.bytes, 0)
  const over =
    after.length > LIMITS.cases
      ? `${formatCount(after.length, 'case')}, and the limit is ${formatCount(LIMITS.cases)}`
      : bytes > LIMITS.datasetBytes && `${inMib(bytes)}, and the limit is ${inMib(LIMITS.datasetBytes)}`
  if (over) throw new Refusal('conflict', `${name} would have ${over}`, 'Remove some cases, or start another dataset.')
}
