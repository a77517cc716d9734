import { diffArrays, diffWordsWithSpace } from 'diff'
import { blocksOf } from './blocks.ts'
import { layOut, parseDocument } from './json.ts'

export type DiffRow =
  | { type: 'same' | 'removed' | 'added'; pieces: { text: string; changed: boolean }[] }
  | { type: 'skipped'; lines: number }

const CONTEXT_LINES = 3
/** Finding the shortest diff of two unlike texts takes quadratic time. */
const MAX_CHANGED_LINES = 2000
const MAX_CHANGED_WORDS = 200

/** JSON is compared as data, whatever its spacing and the order of its keys. */
export function comparable(text: string): string {
  try {
    const document = parseDocument(text)
    return document ? layOut(document) : text
  } catch {
    return text
  }
}

/** Undefined when they differ in too many lines. */
export function diffRowsOf(before: string, after: string): DiffRow[] | undefined {
  const linesOf = (text: string): string[] => (text ? text.split('\n').flatMap(blocksOf) : [])
  const changes = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MAX_CHANGED_LINES })
  return changes?.flatMap(({ value: lines, added, removed }, index): DiffRow[] => {
    if (!added && !removed) return withoutMiddle(lines, index > 0, index < changes.length - 1)
    const other = changes[index + (removed ? 1 : -1)]
    const counterparts = other && (other.added || other.removed) && other.count === lines.length ? other.value : []
    return lines.map((line, place) => changedRow(removed ? 'removed' : 'added', line, counterparts[place]))
  })
}

function withoutMiddle(lines: string[], afterChange: boolean, beforeChange: boolean): DiffRow[] {
  const rows = (some: string[]): DiffRow[] => some.map((text) => ({ type: 'same', pieces: [{ text, changed: false }] }))
  const [head, tail] = [afterChange ? CONTEXT_LINES : 0, beforeChange ? CONTEXT_LINES : 0]
  const skipped = lines.length - head - tail
  if (skipped < 3) return rows(lines)
  return [...rows(lines.slice(0, head)), { type: 'skipped', lines: skipped }, ...rows(lines.slice(head + skipped))]
}

function changedRow(type: 'removed' | 'added', line: string, counterpart: string | undefined): DiffRow {
  const words =
    counterpart === undefined ? undefined : diffWordsWithSpace(line, counterpart, { maxEditLength: MAX_CHANGED_WORDS })
  const own = words?.filter((word) => !word.added).map(({ value, removed }) => ({ text: value, changed: removed }))
  return { type, pieces: own ?? [{ text: line, changed: false }] }
}
