import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Case } from '../case.ts'
import type { Check } from '../checks/check.ts'
import type { Workbench } from '../workbench.ts'
import { readLines } from './lines.ts'
import type { Changed, Opened, Shelf } from './shelf.ts'
import { type Gathered, gather, type Source } from './sources.ts'
import type { Stored } from './versions.ts'

export const IMPORT_MODES = ['merge', 'replace'] as const

export interface Added extends Changed, Pick<Gathered, 'skipped'> {
  /** Of all the source's cases, those that were there already too. */
  ids: string[]
}

/** Each makes one version, unless it changes nothing. */
export interface Changes {
  /** Makes the dataset if there is none. A case that it has already stays as it is. */
  add(name: string, source: Source): Promise<Added>
  /** Makes the dataset if there is none, and leaves it with just these cases. */
  replace(name: string, cases: Case[], note: string): Promise<Changed>
  /** Makes the dataset if there is none. A line wins over the case with its id. */
  importFile(name: string, file: Uint8Array, mode: (typeof IMPORT_MODES)[number], note?: string): Promise<Changed>
  setExpectations(name: string, ids: string[], expect: Check[]): Promise<Changed>
  removeCases(name: string, ids: string[]): Promise<Changed>
  restore(name: string, version: number): Promise<Changed>
}

export function changesTo(shelf: Shelf, bench: Workbench): Changes {
  const replace: Changes['replace'] = (name, put, note) =>
    shelf.change(name, ({ contents }) => ({ put, remove: [...contents.keys()], note }), 'create')

  return {
    replace,
    async add(name, source) {
      const { cases, skipped, origin } = await gather(bench, source)
      const changed = await shelf.change(
        name,
        ({ contents }) => ({ put: cases.filter(({ id }) => !contents.has(id)), note: `Added from ${origin}` }),
        'create',
      )
      return { ...changed, ids: cases.map(({ id }) => id), skipped }
    },
    async importFile(name, file, mode, note = 'Imported a file') {
      const put = readLines(file)
      // A failed download leaves an empty file, which must not wipe a dataset.
      if (put.length === 0) throw new Refusal('invalid', 'the file has no cases', 'Check that it is the right file.')
      return mode === 'replace' ? replace(name, put, note) : shelf.change(name, () => ({ put, note }), 'create')
    },
    setExpectations: (name, ids, expect) =>
      shelf.change(name, async (now) => {
        const cases = await now.cases(findCases(now, ids))
        const which = cases.length === 1 ? `"${excerpt(cases[0]?.input ?? '', 60)}"` : formatCount(cases.length, 'case')
        return { put: cases.map((one) => ({ ...one, expect })), note: `Changed what is expected of ${which}` }
      }),
    removeCases: (name, ids) =>
      shelf.change(name, (now) => ({
        remove: ids,
        note: `Removed ${formatCount(findCases(now, ids).length, 'case')}`,
      })),
    restore: (name, version) =>
      shelf.change(name, async ({ contents }) => ({
        put: await (await shelf.open(name, version)).cases(),
        remove: [...contents.keys()],
        note: `Restored version ${version}`,
      })),
  }
}

export function findCases({ contents, dataset, version }: Opened, ids: string[]): Stored[] {
  return [...new Set(ids)].map((id) => {
    const stored = contents.get(id)
    if (stored) return stored
    const message = `no case ${excerpt(id, 200)} in version ${version} of ${dataset.name}`
    throw new Refusal('absent', message, 'It may have been removed. Earlier versions keep their cases.')
  })
}
