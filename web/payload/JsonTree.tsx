import './payload.css'
import { ChevronRight } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useId, useMemo, useState } from 'react'
import { excerpt, formatCount } from '../ui/format.ts'
import { moveInTree } from '../ui/tree-keys.ts'
import { VirtualList } from '../ui/VirtualList.tsx'
import { heightOfBlock } from './blocks.ts'
import { Highlighted } from './Highlighted.tsx'
import { isBranch, literalOf } from './json.ts'
import { INLINE_LENGTH, type JsonRow, jsonRowsOf, openAtFirst } from './json-rows.ts'
import { lineOf } from './line.ts'

const keyOf = (row: JsonRow): string => row.path
const heightOf = ({ name, value }: JsonRow): number => (name === null ? heightOfBlock(value as string) : 22)
const MAX_INDENT = 12

export function JsonTree({ value, label }: { value: object; label: string }): ReactNode {
  const id = useId()
  const [opened, setOpened] = useState(() => openAtFirst(value))
  const [current, setCurrent] = useState<string>()
  const rows = useMemo(() => jsonRowsOf(value, opened), [value, opened])
  const at = useMemo(() => rows.findIndex((row) => row.path === current), [rows, current])

  function toggle({ path }: JsonRow): void {
    const next = new Set(opened)
    if (!next.delete(path)) next.add(path)
    setOpened(next)
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move =
      event.altKey || event.metaKey
        ? undefined
        : moveInTree(event.key, at, rows.length, (index) => rows[index] as JsonRow)
    if (!move) return
    event.preventDefault()
    if ('toggle' in move) toggle(rows[move.toggle] as JsonRow)
    else setCurrent(rows[move.to]?.path)
  }

  return (
    <VirtualList
      className="payload-body mono"
      role="tree"
      aria-label={label}
      aria-activedescendant={at < 0 ? undefined : `${id}${at}`}
      onKeyDown={onKeyDown}
      rows={rows}
      keyOf={keyOf}
      heightOf={heightOf}
      reveal={current ? { index: at, key: current } : undefined}
    >
      {(row, index) => (
        // biome-ignore lint/a11y: the tree holds the focus and takes the keys
        <div
          id={`${id}${index}`}
          className="json-row"
          role="treeitem"
          aria-level={row.level}
          aria-expanded={row.isOpen}
          aria-selected={index === at}
          style={{ paddingLeft: Math.min(row.level - 1, MAX_INDENT) * 14 }}
          onClick={() => row.isOpen !== undefined && getSelection()?.isCollapsed !== false && toggle(row)}
        >
          <span className="json-twisty">
            {row.isOpen !== undefined && <ChevronRight size={12} className="turning" />}
          </span>
          <span className={row.isOpen === undefined ? 'json-line' : 'truncate'}>
            {row.name !== null && <span className="json-name">{excerpt(row.name, 300)}: </span>}
            <Value row={row} />
          </span>
        </div>
      )}
    </VirtualList>
  )
}

function Value({ row: { name, value, isOpen } }: { row: JsonRow }): ReactNode {
  if (typeof value === 'string') {
    if (isOpen) return <span className="muted">text of {formatCount(value.length, 'character')}</span>
    return (
      <span className="json-string" data-quoted={(name !== null && isOpen === undefined) || undefined}>
        <Highlighted text={isOpen === false ? lineOf(value, INLINE_LENGTH) : value} />
      </span>
    )
  }
  if (!isBranch(value)) return <span className="json-literal">{literalOf(value)}</span>
  if (Array.isArray(value))
    return <span className="muted">{value.length > 0 ? `[${formatCount(value.length, 'item')}]` : '[]'}</span>
  return (
    <span className="muted">{isOpen ? `{${formatCount(Object.keys(value).length, 'key')}}` : glimpseOf(value)}</span>
  )
}

function glimpseOf(value: object): string {
  const brief = (member: unknown): string =>
    isBranch(member) ? '…' : literalOf(typeof member === 'string' ? excerpt(member, 40) : member)
  const members = Object.entries(value).slice(0, 6)
  return `{${members.map(([key, member]) => `${excerpt(key, 40)}: ${brief(member)}`).join(', ')}}`
}
