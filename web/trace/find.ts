import { useMemo } from 'react'
import { useMatches } from '../data/turns.ts'
import type { SpanOutline } from '../data/types.ts'
import type { Entry } from './entries.ts'
import type { Target } from './search.ts'
import { targetOf } from './selection.ts'
import type { Story } from './story.ts'

/** A turn of the session or page, loaded or not. */
export interface TurnStop {
  turnId: string
  spanCount: number
  durationMs: number | null
  findings: number
}

export interface Found {
  /** Any of the words, as one capturing group. Undefined until there is an answer. */
  sought: RegExp | undefined
  /** With the loops that hold a match. */
  entries: Set<Entry>
  spans: Set<SpanOutline>
  /** In the order of the view, and also in turns that are not loaded. */
  targets: Target[]
  truncated: boolean
  error: Error | null
}

/** The page has only some turns, and the beginnings of long texts, so the server looks. */
export function useFound(stories: [Story, ...Story[]], turns: TurnStop[], q: string, inTree: boolean): Found {
  const { project, sessionId, turnId } = stories[0].detail.turn
  const where = turns.length > 1 ? { project, session: sessionId } : { turn: turnId }
  const growth = turns.map(({ spanCount, durationMs }) => `${spanCount} ${durationMs}`).join()
  const { data, error } = useMatches({ ...where, q, inSpans: inTree }, growth)
  return useMemo(() => {
    const found: Found = {
      sought: undefined,
      entries: new Set(),
      spans: new Set(),
      targets: [],
      truncated: false,
      error,
    }
    if (!data?.patterns.length) return found
    const byTurn = Map.groupBy(data.matches, (match) => match.turnId)
    for (const { turnId: turn } of turns) {
      const matches = (byTurn.get(turn) ?? []).map(({ spanId, callId, position }) => ({
        turn,
        span: spanId,
        item: inTree ? undefined : (callId ?? `m${position}`),
      }))
      const story = stories.find(({ id }) => id === turn)
      found.targets = found.targets.concat(story ? placeIn(story, matches, found) : matches)
    }
    return { ...found, truncated: data.truncated, sought: new RegExp(`(${data.patterns.join('|')})`, 'iu') }
  }, [stories, turns, data, error, inTree])
}

/** Marks the matches of a loaded turn, and gives them in the order in which they show. */
function placeIn(story: Story, matches: Target[], found: Found): Target[] {
  const items = new Set(matches.map(({ item }) => item))
  const ids = new Set(matches.map(({ span, item }) => !item && span))
  const steps = story.steps.filter(({ key }) => items.has(key))
  const spans = story.detail.spans.filter(({ spanId }) => ids.has(spanId))
  for (const step of steps) found.entries.add(step).add(story.loopOf.get(step) ?? step)
  for (const span of spans) found.spans.add(span)
  return [
    ...steps.map((step) => targetOf(story, step)),
    ...spans.map(({ spanId }) => ({ turn: story.id, span: spanId })),
  ]
}
