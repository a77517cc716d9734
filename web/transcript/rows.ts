import type { Finding } from '../../api/types.ts'
import type { Entry } from '../trace/entries.ts'
import type { Story } from '../trace/story.ts'

export type Row = { key: string; story: Story } & (
  | { type: 'heading' }
  | { type: 'finding'; finding: Finding }
  | { type: 'more-findings'; count: number }
  | { type: 'entry'; entry: Entry; inLoop: boolean }
  | { type: 'nothing' }
)

/** More would push the conversation out of sight. */
const FINDINGS_AT_FIRST = 4

export function keyOf(story: Story, part: Entry | 'heading' | 'findings'): string {
  return `${story.id} ${typeof part === 'string' ? part : part.key}`
}

/** `opened` has the keys of the folds that are open. */
export function rowsOf(stories: Story[], opened: Set<string>, withHeadings: boolean): Row[] {
  // Each turn is sent its instructions again. They show once, and again where they change.
  const instructions = new Set<string>()
  const isRepeat = (row: Row): boolean => {
    if (row.type !== 'entry' || row.entry.type !== 'message' || row.entry.message.role !== 'system') return false
    const { digest } = row.entry.message
    return instructions.has(digest) || !instructions.add(digest)
  }
  return stories.flatMap((story) => rowsOfTurn(story, opened, withHeadings)).filter((row) => !isRepeat(row))
}

function rowsOfTurn(story: Story, opened: Set<string>, withHeading: boolean): Row[] {
  const { findings } = story.detail
  const isAll = opened.has(keyOf(story, 'findings')) || findings.length <= FINDINGS_AT_FIRST + 1
  const shown = isAll ? findings : findings.slice(0, FINDINGS_AT_FIRST)
  const rowOf = (entry: Entry, inLoop: boolean): Row => ({
    type: 'entry',
    key: keyOf(story, entry),
    story,
    entry,
    inLoop,
  })

  const rows: Row[] = withHeading ? [{ type: 'heading', key: keyOf(story, 'heading'), story }] : []
  for (const finding of shown) rows.push({ type: 'finding', key: finding.findingId, story, finding })
  if (!isAll)
    rows.push({ type: 'more-findings', key: keyOf(story, 'findings'), story, count: findings.length - shown.length })
  for (const entry of story.entries) {
    rows.push(rowOf(entry, false))
    if (entry.type === 'loop' && opened.has(keyOf(story, entry)))
      for (const step of entry.steps) rows.push(rowOf(step, true))
  }
  if (story.detail.messages.length === 0) rows.push({ type: 'nothing', key: `${story.id} nothing`, story })
  return rows
}

export function heightOf(row: Row): number {
  if (row.type === 'entry') return row.entry.type === 'message' ? 48 : 32
  return row.type === 'finding' ? 40 : 48
}
