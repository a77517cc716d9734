import { blocksOf } from './blocks.ts'
import { isBranch, parseDocument } from './json.ts'

export interface JsonRow {
  path: string
  level: number
  /** Null for a piece of a long text. */
  name: string | null
  value: unknown
  /** Undefined where there is nothing to open. */
  isOpen: boolean | undefined
}

/** A longer text shows its beginning, and opens. */
export const INLINE_LENGTH = 240
const ROWS_OPEN_AT_FIRST = 60

type Child = [name: string | null, value: unknown]

function canOpen(value: unknown): boolean {
  if (typeof value === 'string') return value.length > INLINE_LENGTH || parseDocument(value) !== undefined
  return isBranch(value) && Object.keys(value).length > 0
}

/** Tools often wrap JSON in a string of their JSON, which opens like the rest. */
function childrenOf(value: unknown): Child[] {
  const branch = typeof value === 'string' ? parseDocument(value) : (value as object)
  return branch ? Object.entries(branch) : blocksOf(value as string).map((block) => [null, block])
}

export function jsonRowsOf(root: object, opened: Set<string>): JsonRow[] {
  const below = (parent: string, value: unknown, level: number): JsonRow[] =>
    childrenOf(value)
      .map(([name, member], index): JsonRow => {
        const path = `${parent}/${index}`
        return {
          path,
          level,
          name,
          value: member,
          isOpen: name !== null && canOpen(member) ? opened.has(path) : undefined,
        }
      })
      .reverse()
  const rows: JsonRow[] = []
  const stack = below('', root, 1)
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row)
    if (row.isOpen) for (const child of below(row.path, row.value, row.level + 1)) stack.push(child)
  }
  return rows
}

/** As much as fits at a glance, the outer levels first. */
export function openAtFirst(root: object): Set<string> {
  const opened = new Set<string>()
  const queue: [path: string, value: object][] = [['', root]]
  let rows = 0
  for (const [path, value] of queue) {
    const members = Object.values(value)
    // The one list inside a wrapper is the content, however long it is.
    if (rows + members.length > ROWS_OPEN_AT_FIRST && queue.length > 2) break
    rows += members.length
    opened.add(path)
    for (const [index, member] of members.slice(0, ROWS_OPEN_AT_FIRST).entries())
      if (isBranch(member)) queue.push([`${path}/${index}`, member])
  }
  return opened
}
