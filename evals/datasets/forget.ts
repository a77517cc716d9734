import type { Holding, Trail } from '../../store/erasure.ts'
import type { Revision, Workspace } from '../../store/workspace.ts'
import type { Case } from '../case.ts'
import type { Datasets } from './index.ts'
import type { Head } from './shelf.ts'
import { contentsAt, type Entry, readCases } from './versions.ts'

/** The chosen cases go from every version. The versions keep their numbers, as if they had never had them. */
export async function casesOf(
  workspace: Workspace,
  { exclusively }: Pick<Datasets, 'exclusively'>,
  trail: Trail,
  choose: (cases: Case[]) => Set<string>,
): Promise<Holding> {
  const { journal } = workspace
  const heads = await workspace.collection<Head>('datasets')
  const found = new Map<string, Set<string>>()
  for (const { name, log } of [...heads.items.values()]) {
    const everStored = (await journal.read<Entry>(log)).flatMap(({ put }) => put)
    const ids = choose(await readCases(journal, log, everStored))
    if (ids.size > 0) found.set(name, ids)
  }

  async function removeFrom(head: Head, ids: Set<string>): Promise<void> {
    const before = await journal.read<Entry>(head.log)
    const files: Revision['files'] = new Map()
    // A line is found by its place in its file, so it is left blank.
    for (const { file, index } of before.flatMap(({ put }) => put).filter(({ id }) => ids.has(id))) {
      const lines = (files.get(file) ?? (await journal.readFile(head.log, file)) ?? '').split('\n')
      files.set(file, lines.with(index, '').join('\n'))
    }
    const entries = without(before, ids, trail)
    await workspace.revise(head.log, { files, entries: new Map(entries.map((entry, index) => [index + 1, entry])) })
    const left = [...contentsAt(entries, entries.length).values()]
    await heads.put(head.name, { ...head, cases: left.length, synthetic: left.filter((one) => one.synthetic).length })
  }

  return {
    what: 'dataset cases',
    count: [...found.values()].reduce((sum, ids) => sum + ids.size, 0),
    remove: () =>
      exclusively(async () => {
        for (const [name, ids] of found) {
          const head = heads.items.get(name)
          if (head) await removeFrom(head, ids)
        }
      }),
  }
}

function without(entries: Entry[], ids: Set<string>, trail: Trail): Entry[] {
  const present = new Set<string>()
  return entries.map((entry) => {
    const put = entry.put.filter(({ id }) => !ids.has(id))
    const dropped = entry.dropped.filter((id) => !ids.has(id))
    const added = put.filter(({ id }) => !present.has(id)).length
    for (const id of dropped) present.delete(id)
    for (const { id } of put) present.add(id)
    const isTouched = put.length < entry.put.length || dropped.length < entry.dropped.length || trail.isIn(entry.note)
    const counts = { added, changed: put.length - added, removed: dropped.length, cases: present.size }
    return { ...entry, ...counts, put, dropped, note: isTouched ? 'Some of its cases were deleted' : entry.note }
  })
}
