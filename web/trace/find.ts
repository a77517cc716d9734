import { useMemo } from 'react'
import { useMatches } from '../data/turns.ts'
import type { SpanOutline } from '../data/types.ts'
import type { Entry } from './entries.ts'
import type { Target } from './search.ts'
import { targetOf } from './selection.ts'
import type { Story } from './story.ts'

export interface Found {
  /** Any of the words, as one capturing group. Undefined until there is an answer. */
  sought: RegExp | undefined
  /** With the loops that hold a match. */
  entries: Set<Entry>
  spans: Set<SpanOutline>
  /** In the order of the view. */
  targets: Target[]
  error: Error | null
}

/** The page has only the beginnings of long texts, so the server looks. The tree also finds spans by name. */
export function useFound(stories: Story[], q: string, inTree: boolean): Found {
  const { data, error } = useMatches(
    stories.map(({ detail }) => detail.turn),
    q,
  )
  return useMemo(() => {
    const found: Found = { sought: undefined, entries: new Set(), spans: new Set(), targets: [], error }
    if (!data?.patterns.length) return found
    const sought = new RegExp(`(${data.patterns.join('|')})`, 'iu')
    const matches = new Set(data.matches.map(({ turnId, position }) => `${turnId} ${position}`))
    for (const story of stories) {
      for (const step of story.steps) {
        if (
          step.type === 'model' ||
          !matches.has(`${story.id} ${(step.type === 'tool' ? step.call : step.message).position}`)
        )
          continue
        found.entries.add(step).add(story.loopOf.get(step) ?? step)
        found.spans.add(step.span)
        if (!inTree) found.targets.push(targetOf(story, step))
      }
      for (const span of inTree ? story.detail.spans : []) {
        if (sought.test(span.name.normalize('NFC'))) found.spans.add(span)
        if (found.spans.has(span)) found.targets.push({ turn: story.id, span: span.spanId })
      }
    }
    return { ...found, sought }
  }, [stories, data, error, inTree])
}
