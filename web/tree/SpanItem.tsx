import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Stretch } from '../data/types.ts'
import { RuleBadges } from '../findings/RuleBadges.tsx'
import { Highlighted } from '../payload/Highlighted.tsx'
import { lineOf } from '../payload/line.ts'
import type { Range } from '../timeline/range.ts'
import { Track } from '../timeline/Track.tsx'
import { KindIcon } from '../trace/KindIcon.tsx'
import type { Story } from '../trace/story.ts'
import { Badge } from '../ui/Badge.tsx'
import { excerpt, formatCount, formatDuration } from '../ui/format.ts'
import type { SpanRow } from './rows.ts'

interface SpanItemProps {
  row: SpanRow
  story: Story
  range: Range
  critical: Stretch[] | undefined
  isOpen: boolean | undefined
  isSelected: boolean
  isFound: boolean
  onChoose(): void
  onToggle(): void
}

/** Deeper spans would leave no room for their names. */
const MAX_INDENT = 10

export function SpanItem(props: SpanItemProps): ReactNode {
  const { row, story, range, critical = [], isOpen, isSelected, isFound, onChoose, onToggle } = props
  const { span, level } = row
  const entry = story.byKey.get(span.spanId)
  const call = entry?.type === 'tool' ? entry.call : undefined
  return (
    // biome-ignore lint/a11y: the tree holds the focus and takes the keys
    <div
      id={`span-${span.spanId}`}
      className="span-row"
      role="treeitem"
      aria-level={level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={isOpen}
      aria-selected={isSelected}
      data-kind={span.kind}
      data-found={isFound || undefined}
      onClick={onChoose}
    >
      <span className="span-name" style={{ paddingLeft: Math.min(level - 1, MAX_INDENT) * 14 }}>
        <span className="twisty" aria-hidden="true" onClick={onToggle}>
          {isOpen !== undefined && <ChevronRight size={14} className="turning" />}
        </span>
        <KindIcon kind={span.kind} />
        <span className="truncate">
          <Highlighted text={excerpt(span.name, 200) || 'unnamed'} />
          {call?.arguments && <span className="mono muted"> {lineOf(call.arguments)}</span>}
        </span>
        {isOpen === false && <span className="muted">{formatCount(row.children)}</span>}
        {(span.status === 'error' || call?.failed) && <Badge tone="high">failed</Badge>}
        <RuleBadges findings={story.marks.ofSpan(span.spanId)} />
      </span>
      <Track range={range} parts={[span]} critical={critical} />
      <span className="duration">{formatDuration(span.durationMs)}</span>
    </div>
  )
}
