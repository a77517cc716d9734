import { excerpt } from '../../store/format.ts'
import type { Case } from '../case.ts'
import { describeCheck } from '../checks/words.ts'
import { caseIn } from './changes.ts'
import type { Changed, Shelf } from './shelf.ts'
import { type Contents, contentsAt } from './versions.ts'

export interface CaseSummary extends Pick<Case, 'id' | 'source' | 'synthetic'> {
  /** Its beginning. */
  input: string
  /** Each check in words. */
  expects: string[]
  historySteps: number
  toolCalls: number
}

/** What one version did to one case. It was added if there is no `before`, and removed if there is no `after`. */
export interface Difference {
  id: string
  before: CaseSummary | null
  after: CaseSummary | null
  /** The keys that differ, where it has both. */
  parts: string[]
}

type Paging = { offset: number; limit: number }

export interface CaseQuery extends Paging {
  version?: number | undefined
  /** Words that its id, input or expectations must all have. */
  q?: string | undefined
}

export interface Browsing {
  /** In the order of the ids. */
  page(name: string, query: CaseQuery): Promise<{ version: number; total: number; cases: CaseSummary[] }>
  readCase(name: string, id: string, version?: number): Promise<Case>
  /** From the version before it, in the order of the ids. */
  differences(name: string, version: number, paging: Paging): Promise<{ total: number; differences: Difference[] }>
  /** The newest first. */
  versions(name: string): Promise<(Changed & { at: number; note: string })[]>
}

const folded = (text: string): string => text.normalize('NFKC').toLowerCase()

export function browse(shelf: Shelf): Browsing {
  return {
    async page(name, { version: wanted, q = '', offset, limit }) {
      const { version, contents, cases } = await shelf.open(name, wanted)
      const words = folded(q).split(/\s+/).filter(Boolean)
      const cut = <Item>(all: Item[]): Item[] => all.slice(offset, offset + limit)
      if (words.length === 0)
        return { version, total: contents.size, cases: (await cases(cut([...contents.values()]))).map(summaryOf) }
      const found = (await cases()).filter(({ id, input, expect, synthetic }) => {
        const text = folded([id, input, ...expect.map(describeCheck), synthetic ? 'synthetic' : ''].join('\n'))
        return words.every((word) => text.includes(word))
      })
      return { version, total: found.length, cases: cut(found).map(summaryOf) }
    },
    readCase: async (name, id, version) => caseIn(await shelf.open(name, version), id),
    async differences(name, version, { offset, limit }) {
      const { contents, entries, cases } = await shelf.open(name, version)
      const { put = [], dropped = [] } = entries[version - 1] ?? {}
      const all = [...put.map(({ id }) => id), ...dropped].sort()
      const ids = all.slice(offset, offset + limit)
      const read = async (from: Contents): Promise<Map<string, Case>> =>
        new Map((await cases(ids.flatMap((id) => from.get(id) ?? []))).map((one) => [one.id, one]))
      const [before, after] = [await read(contentsAt(entries, version - 1)), await read(contents)]
      return { total: all.length, differences: ids.map((id) => differenceOf(id, before.get(id), after.get(id))) }
    },
    async versions(name) {
      const { entries } = await shelf.open(name)
      return entries.map(({ put: _, dropped: __, ...entry }, index) => ({ version: index + 1, ...entry })).reverse()
    },
  }
}

function differenceOf(id: string, before: Case | undefined, after: Case | undefined): Difference {
  const keys = before && after ? (Object.keys({ ...before, ...after }) as (keyof Case)[]) : []
  return {
    id,
    before: before ? summaryOf(before) : null,
    after: after ? summaryOf(after) : null,
    parts: keys.filter((key) => JSON.stringify(before?.[key]) !== JSON.stringify(after?.[key])),
  }
}

function summaryOf({ id, input, expect, source, synthetic, history, recorded }: Case): CaseSummary {
  return {
    id,
    input: excerpt(input, 200),
    expects: expect.map(describeCheck),
    source,
    synthetic,
    historySteps: history.length,
    toolCalls: recorded.filter(({ role }) => role === 'tool').length,
  }
}
