import { excerpt } from '../../store/format.ts'
import type { Case } from '../case.ts'
import { describeCheck } from '../checks/words.ts'
import { findCases } from './changes.ts'
import type { Changed, Shelf } from './shelf.ts'

export interface CaseSummary extends Pick<Case, 'id' | 'source' | 'synthetic'> {
  /** Its beginning. */
  input: string
  /** Each check in words. */
  expects: string[]
  historySteps: number
  toolCalls: number
}

export interface CaseQuery {
  version?: number | undefined
  /** Words that its id, input or expectations must all have. */
  q?: string | undefined
  offset: number
  limit: number
}

export interface Browsing {
  /** In the order of the ids. */
  page(name: string, query: CaseQuery): Promise<{ version: number; total: number; cases: CaseSummary[] }>
  readCase(name: string, id: string, version?: number): Promise<Case>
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
    async readCase(name, id, version) {
      const opened = await shelf.open(name, version)
      const [one] = await opened.cases(findCases(opened, [id]))
      return one as Case
    },
    async versions(name) {
      const { entries } = await shelf.open(name)
      return entries.map(({ put: _, dropped: __, ...entry }, index) => ({ version: index + 1, ...entry })).reverse()
    },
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
