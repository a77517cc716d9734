import './payload.css'
import { Equal } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { formatCount } from '../ui/format.ts'
import { VirtualList } from '../ui/VirtualList.tsx'
import { comparable, type DiffRow, diffRowsOf } from './diff-rows.ts'

interface DiffProps {
  label: string
  before: string | null
  after: string | null
}

const keyOf = (_: DiffRow, index: number): string => String(index)
const heightOf = (): number => 20

export function Diff({ label, before, after }: DiffProps): ReactNode {
  const outcome = useMemo(() => compare(before, after), [before, after])
  return (
    <div className="payload">
      <header>
        <h3>{label}</h3>
      </header>
      {!Array.isArray(outcome) ? (
        <p className="verdict">
          {outcome.isSame && <Equal size={14} />}
          {outcome.words}
        </p>
      ) : (
        <VirtualList
          className="payload-body mono diff"
          role="group"
          aria-label={`Changes in ${label}`}
          rows={outcome}
          keyOf={keyOf}
          heightOf={heightOf}
        >
          {(row) => <Line row={row} />}
        </VirtualList>
      )}
    </div>
  )
}

function compare(before: string | null, after: string | null): DiffRow[] | { words: string; isSame?: true } {
  if (before === null || after === null)
    return { words: before === after ? 'Not recorded' : 'Recorded for only one of the two' }
  if (before === after) return { words: `Identical, ${formatCount(before.length, 'character')}`, isSame: true }
  const [one, other] = [comparable(before), comparable(after)]
  if (one === other) return { words: 'Identical, but for spacing, escapes or the order of keys', isSame: true }
  return diffRowsOf(one, other) ?? { words: 'They differ in too many lines to show' }
}

function Line({ row }: { row: DiffRow }): ReactNode {
  if (row.type === 'skipped') return <div className="diff-skipped muted">{formatCount(row.lines)} equal lines</div>
  const Tag = ({ same: 'div', removed: 'del', added: 'ins' } as const)[row.type]
  return (
    <Tag className="diff-line">
      {/* biome-ignore lint/suspicious/noArrayIndexKey: the pieces have no other identity */}
      {row.pieces.map(({ text, changed }, index) => (changed ? <b key={index}>{text}</b> : text))}
    </Tag>
  )
}
