import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { type Case, caseSchema } from '../case.ts'
import type { Check } from '../checks/check.ts'
import type { Workbench } from '../workbench.ts'
import { LIMITS } from './limits.ts'
import { idOf, readLines } from './lines.ts'
import type { Changed, Opened, Shelf } from './shelf.ts'
import { type Gathered, gather, type Source } from './sources.ts'
import type { Stored } from './versions.ts'

export const IMPORT_MODES = ['merge', 'replace'] as const

export interface Added extends Changed, Pick<Gathered, 'skipped'> {
  /** Of all the source's cases, those that were there already too. */
  ids: string[]
}

/** A case that a person writes. With `like`, it has that case's system prompt, history, tools and recorded calls. */
export type Written = Pick<Case, 'input'> & Partial<Pick<Case, 'expect' | 'system'>> & { like?: string | undefined }

/** Each makes one version, unless it changes nothing. */
export interface Changes {
  /** Makes the dataset if there is none. A case that it has already stays, and only another issue adds its check to it. */
  add(name: string, source: Source): Promise<Added>
  /** Makes the dataset if there is none, and leaves it with just these cases. */
  replace(name: string, cases: Case[], note: string): Promise<Changed>
  /** Makes the dataset if there is none. A line wins over the case with its id. */
  importFile(name: string, file: Uint8Array, mode: (typeof IMPORT_MODES)[number], note?: string): Promise<Changed>
  write(name: string, written: Written): Promise<Changed & { id: string }>
  editCase(name: string, id: string, edit: Partial<Pick<Case, 'input' | 'expect'>>): Promise<Changed>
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
        async (now) => {
          const had = await now.cases(cases.flatMap(({ id }) => now.contents.get(id) ?? []))
          const byId = new Map(had.map((one) => [one.id, one]))
          return { put: cases.map((one) => merged(byId.get(one.id), one)), note: `Added from ${origin}` }
        },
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
    async write(name, { like, ...written }) {
      let id = ''
      const changed = await shelf.change(name, async (now) => {
        const model = like === undefined ? undefined : await caseIn(now, like)
        // The agent's words were its answer to another input, so only the calls are kept.
        const recorded = model?.recorded.filter(({ role }) => role === 'tool')
        const one = caseSchema.parse({ ...model, recorded, ...written, id: '?' })
        id = idOf(one)
        if (now.contents.has(id))
          throw new Refusal('conflict', `${name} has that case already, as ${id}`, 'Edit that one, or ask otherwise.')
        return { put: [{ ...one, id }], note: `Wrote ${quoted(one)}` }
      })
      return { ...changed, id }
    },
    editCase: (name, id, edit) =>
      shelf.change(name, async (now) => {
        const one = await caseIn(now, id)
        return { put: [{ ...one, ...edit }], note: `Edited ${quoted(one)}` }
      }),
    setExpectations: (name, ids, expect) =>
      shelf.change(name, async (now) => {
        const cases = await now.cases(findCases(now, ids))
        const which = cases[0] && cases.length === 1 ? quoted(cases[0]) : formatCount(cases.length, 'case')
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

/** A turn with two faults guards against both, once both issues have been added. */
function merged(old: Case | undefined, fresh: Case): Case {
  const issueId = fresh.source?.issueId
  if (!old) return fresh
  if (!issueId || issueId === old.source?.issueId) return old
  const lacking = fresh.expect.filter((check) => !old.expect.some((other) => isDeepStrictEqual(check, other)))
  return { ...old, expect: [...old.expect, ...lacking].slice(0, LIMITS.checks) }
}

function quoted({ input }: Case): string {
  return `"${excerpt(input, 60)}"`
}

export async function caseIn(opened: Opened, id: string): Promise<Case> {
  const [one] = await opened.cases(findCases(opened, [id]))
  return one as Case
}

export function findCases({ contents, dataset, version }: Opened, ids: string[]): Stored[] {
  return [...new Set(ids)].map((id) => {
    const stored = contents.get(id)
    if (stored) return stored
    const message = `no case ${excerpt(id, 200)} in version ${version} of ${dataset.name}`
    throw new Refusal('absent', message, 'It may have been removed. Earlier versions keep their cases.')
  })
}
