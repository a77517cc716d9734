import './tree.css'
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from 'react'
import { useCommand } from '../keys/commands.ts'
import type { Range } from '../timeline/range.ts'
import { useSelect, useTrace } from '../trace/context.ts'
import type { Found } from '../trace/find.ts'
import { resolve } from '../trace/selection.ts'
import type { Story } from '../trace/story.ts'
import { moveInTree, type TreeRow } from '../ui/tree-keys.ts'
import { VirtualList } from '../ui/VirtualList.tsx'
import { ancestorsOf, type SpanRow, spanRowsOf } from './rows.ts'
import { SpanItem } from './SpanItem.tsx'

const keyOf = (row: SpanRow): string => row.span.spanId
const heightOf = (): number => 28

export function SpanTree({ story, range, found }: { story: Story; range: Range; found: Found }): ReactNode {
  const { selection } = useTrace()
  const select = useSelect()
  const [closed, setClosed] = useState(new Set<string>())
  const rows = useMemo(() => spanRowsOf(story, closed), [story, closed])
  const indexOf = useMemo(() => new Map(rows.map((row, index) => [keyOf(row), index])), [rows])
  const critical = useMemo(() => Map.groupBy(story.detail.criticalPath, (stretch) => stretch.innermost), [story])
  const selected = selection?.story === story ? selection.span : undefined
  const at = indexOf.get(selected?.spanId ?? '') ?? -1

  const [followed, setFollowed] = useState<string>()
  if (followed !== selected?.spanId) {
    setFollowed(selected?.spanId)
    const above = new Set(selected && at < 0 ? ancestorsOf(story, selected) : [])
    if (above.size > 0) setClosed(new Set([...closed].filter((id) => !above.has(id))))
  }

  function toggle({ span }: SpanRow): void {
    setClosed((before) => {
      const next = new Set(before)
      if (!next.delete(span.spanId)) next.add(span.spanId)
      return next
    })
  }

  function rowAt(index: number): TreeRow {
    const { level, children, span } = rows[index] as SpanRow
    return { level, isOpen: children > 0 ? !closed.has(span.spanId) : undefined }
  }

  function press(key: string): void {
    select((latest) => {
      const from = indexOf.get(resolve([story], latest)?.span.spanId ?? '') ?? -1
      const move = moveInTree(key, from, rows.length, rowAt)
      return move && 'to' in move ? { turn: story.id, span: rows[move.to]?.span.spanId } : undefined
    })
  }
  useCommand({ label: 'Next span', keys: 'j, down', run: () => press('ArrowDown') })
  useCommand({ label: 'Previous span', keys: 'k, up', run: () => press('ArrowUp') })

  function onKeyDown(event: KeyboardEvent): void {
    const move = event.altKey || event.metaKey ? undefined : moveInTree(event.key, at, rows.length, rowAt)
    if (!move) return
    event.preventDefault()
    if ('toggle' in move) toggle(rows[move.toggle] as SpanRow)
    else press(event.key)
  }

  const frame = useRef<HTMLElement>(null)
  useEffect(() => frame.current?.querySelector<HTMLElement>('[role="tree"]')?.focus({ preventScroll: true }), [])

  return (
    <section ref={frame} className="trace-list" aria-label="Span tree">
      <VirtualList
        className="span-tree"
        role="tree"
        aria-label="Spans"
        aria-activedescendant={at < 0 ? undefined : `span-${selected?.spanId}`}
        onKeyDown={onKeyDown}
        rows={rows}
        keyOf={keyOf}
        heightOf={heightOf}
        reveal={selected && { index: at, key: selected.spanId }}
      >
        {(row, index) => (
          <SpanItem
            row={row}
            story={story}
            range={range}
            critical={critical.get(row.span.spanId)}
            isOpen={rowAt(index).isOpen}
            isSelected={index === at}
            isFound={found.spans.has(row.span)}
            onChoose={() => select({ turn: story.id, span: row.span.spanId })}
            onToggle={() => toggle(row)}
          />
        )}
      </VirtualList>
    </section>
  )
}
