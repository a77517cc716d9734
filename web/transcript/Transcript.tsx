import './transcript.css'
import { useLocation } from '@tanstack/react-router'
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react'
import { FindingRow } from '../findings/FindingRow.tsx'
import { useCommand } from '../keys/commands.ts'
import { useSelect, useTrace } from '../trace/context.ts'
import type { Entry } from '../trace/entries.ts'
import type { Found } from '../trace/find.ts'
import { type Target, useTraceSearch } from '../trace/search.ts'
import { resolve, targetOf } from '../trace/selection.ts'
import type { Story } from '../trace/story.ts'
import { formatCount } from '../ui/format.ts'
import { type Reveal, VirtualList } from '../ui/VirtualList.tsx'
import { EntryRow } from './EntryRow.tsx'
import { usePlace } from './place.ts'
import { heightOf, keyOf, type Row, rowsOf } from './rows.ts'

interface TranscriptProps {
  found: Found
  /** In a session, what goes above each turn. */
  headingOf?: ((story: Story) => ReactNode) | undefined
  footer?: ReactNode
  onTopStory(story: Story): void
}

const keyOfRow = (row: Row): string => row.key

export function Transcript({ found, headingOf, footer, onTopStory }: TranscriptProps): ReactNode {
  const { stories, selection } = useTrace()
  const { turn, q } = useTraceSearch()
  const select = useSelect()
  const [left, keepPlace] = usePlace()
  const [opened, setOpened] = useState(new Set(left.opened))
  const [topKey, setTopKey] = useState(left.top?.key)
  const href = useLocation({ select: (location) => location.href })
  const [firstHref] = useState(href)
  useEffect(() => {
    if (href) keepPlace(opened, topKey)
  }, [opened, topKey, href, keepPlace])
  const withHeadings = Boolean(headingOf)
  const rows = useMemo(() => rowsOf(stories, opened, withHeadings), [stories, opened, withHeadings])
  const indexOf = useMemo(() => new Map(rows.map((row, index) => [row.key, index])), [rows])

  const selected = selection?.entry && keyOf(selection.story, selection.entry)
  const holder = selection?.entry && selection.story.loopOf.get(selection.entry)
  const [followed, setFollowed] = useState<string>()
  if (followed !== selected) {
    setFollowed(selected)
    if (holder) setOpened(new Set(opened).add(keyOf(selection.story, holder)))
  }

  function toggle(key: string): void {
    const next = new Set(opened)
    if (!next.delete(key)) next.add(key)
    setOpened(next)
  }

  const step =
    (by: number) =>
    (latest: Target): Target | undefined => {
      const from = resolve(stories, latest)
      const start = from?.entry ? indexOf.get(keyOf(from.story, from.entry)) : indexOf.get(`${latest.turn} heading`)
      for (let index = start === undefined ? 0 : start + by; rows[index]; index += start === undefined ? 1 : by) {
        const row = rows[index]
        if (row?.type === 'entry') return targetOf(row.story, row.entry)
      }
      return undefined
    }
  useCommand({ label: 'Next step', keys: 'j', run: () => select(step(1)) })
  useCommand({ label: 'Previous step', keys: 'k', run: () => select(step(-1)) })

  const frame = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const { activeElement, body } = document
    if (selected && (activeElement === body || frame.current?.contains(activeElement)))
      frame.current?.querySelector<HTMLElement>('[aria-current="true"]')?.focus({ preventScroll: true })
  }, [selected])

  function revealed(): Reveal | undefined {
    if (selected) return { index: indexOf.get(selected) ?? -1, key: selected }
    if (left.top && href === firstHref) return { index: indexOf.get(left.top.key) ?? -1, key: href, atTop: true }
    const isFound = (row: Row): boolean => row.type === 'entry' && found.entries.has(row.entry)
    const match =
      found.entries.size > 0 ? rows.findIndex((row) => isFound(row) && (!turn || row.story.id === turn)) : -1
    if (match >= 0) return { index: match, key: `${turn} ${q}` }
    return turn ? { index: indexOf.get(`${turn} heading`) ?? -1, key: turn, atTop: true } : undefined
  }
  // Closing the details leaves the turn in the URL, which is no reason to scroll back to its start.
  const [lastSelectedIn, setLastSelectedIn] = useState<string>()
  if (selection && lastSelectedIn !== selection.story.id) setLastSelectedIn(selection.story.id)
  if (!selection && lastSelectedIn && lastSelectedIn !== turn) setLastSelectedIn(undefined)
  const reveal = revealed()

  function choose(story: Story, entry: Entry): void {
    if (entry.type === 'loop') toggle(keyOf(story, entry))
    select(targetOf(story, entry))
  }

  function render(row: Row): ReactNode {
    const { story, key } = row
    if (row.type === 'heading') return headingOf?.(story)
    if (row.type === 'finding') return <FindingRow finding={row.finding} />
    if (row.type === 'nothing') return <NoMessages story={story} />
    if (row.type === 'more-findings') {
      return (
        <button type="button" className="link more-findings" onClick={() => toggle(key)}>
          Show {formatCount(row.count)} more findings
        </button>
      )
    }
    const state = {
      inLoop: row.inLoop,
      isOpen: opened.has(key),
      isSelected: key === selected,
      isFound: found.entries.has(row.entry),
    }
    return <EntryRow entry={row.entry} {...state} onChoose={() => choose(story, row.entry)} />
  }

  return (
    <section ref={frame} className="trace-list" aria-label="Transcript">
      <VirtualList
        className="transcript"
        rows={rows}
        keyOf={keyOfRow}
        heightOf={heightOf}
        reveal={reveal?.atTop && turn && lastSelectedIn === turn ? undefined : reveal}
        onTopRow={(row) => {
          setTopKey(row.key)
          onTopStory(row.story)
        }}
        footer={footer}
      >
        {render}
      </VirtualList>
    </section>
  )
}

function NoMessages({ story }: { story: Story }): ReactNode {
  return (
    <p className="muted no-transcript">
      {story.detail.turn.isAgent
        ? 'This turn was sent without its messages. Many instrumentations record them only when told to: the coverage on the Rules page names the setting.'
        : 'This trace has no agent, model or tool span, so it has no transcript and is not scanned. The tree shows its spans.'}
    </p>
  )
}
