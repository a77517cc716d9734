import { type ReactNode, useMemo } from 'react'
import type { Finding, TurnDetail } from '../../api/types.ts'
import type { Turn } from '../data/types.ts'
import { SpanLink } from '../spans/SpanLink.tsx'
import { Track } from '../spans/Track.tsx'
import { marksOf } from '../transcript/marks.ts'
import { Badge, RuleBadge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { formatCount, formatDuration } from '../ui/format.ts'
import { useTraceSearch } from './search.ts'
import { flattenSpans, type SpanRow } from './span-tree.ts'

const SPANS_AT_ONCE = 250
/** Deeper spans would leave no room for their names. */
const MAX_INDENT = 12

export function SpanList({ detail }: { detail: TurnDetail }): ReactNode {
  const selected = useTraceSearch().span
  const rows = useMemo(() => flattenSpans(detail.spans), [detail.spans])
  const marks = useMemo(() => marksOf(detail), [detail])
  return (
    <section id="spans" className="card spans">
      <h2>
        Spans <span className="muted">{formatCount(rows.length)}</span>
      </h2>
      <CappedList
        label="Spans"
        items={rows}
        step={SPANS_AT_ONCE}
        matters={({ span }) => marks.ofSpan(span.spanId).length > 0}
        isPinned={({ span }) => span.spanId === selected}
      >
        {(row) => (
          <SpanItem
            key={`${row.span.traceId} ${row.span.spanId}`}
            row={row}
            turn={detail.turn}
            findings={marks.ofSpan(row.span.spanId)}
          />
        )}
      </CappedList>
    </section>
  )
}

function SpanItem({ row, turn, findings }: { row: SpanRow; turn: Turn; findings: Finding[] }): ReactNode {
  const { span, depth } = row
  const [worst] = findings
  return (
    <li data-level={depth + 1} data-kind={span.kind}>
      <SpanLink span={span} className="span-row">
        <span className="span-name" style={{ paddingLeft: `${Math.min(depth, MAX_INDENT)}em` }}>
          <span className="kind-dot" role="img" aria-label={`Level ${depth + 1}, ${span.kind}`} title={span.kind} />
          <span className="truncate">{span.name || 'unnamed'}</span>
          {span.status === 'error' && <Badge tone="high">error</Badge>}
          {worst && <RuleBadge rule={worst.rule} severity={worst.severity} />}
        </span>
        <Track whole={turn} parts={[span]} />
        <span className="duration">{formatDuration(span.durationMs)}</span>
      </SpanLink>
    </li>
  )
}
