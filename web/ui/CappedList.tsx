import './capped-list.css'
import { type ReactNode, useState } from 'react'
import { formatCount } from './format.ts'

interface CappedListProps<Item> {
  items: Item[]
  /** How many items show at first, and how many more with each click. */
  step: number
  className?: string
  label?: string
  /** Items that show wherever they are in the list: up to `step` that matter, and all that are pinned. */
  matters?(item: Item): boolean
  isPinned?(item: Item, index: number): boolean
  /** Gives an `<li>` with a key. */
  children(item: Item): ReactNode
}

export function CappedList<Item>(props: CappedListProps<Item>): ReactNode {
  const { items, step, className, label, matters, isPinned, children: render } = props
  const [starts, setStarts] = useState([0])
  const important = new Set(matters ? items.slice(step).filter(matters).slice(0, step) : [])
  const isShown = (item: Item, index: number): boolean =>
    starts.some((start) => index >= start && index < start + step) ||
    important.has(item) ||
    Boolean(isPinned?.(item, index))

  const rows: ReactNode[] = []
  let hidden = 0
  const closeGap = (end: number): void => {
    if (hidden === 0) return
    const start = end - hidden
    rows.push(
      <li key={`gap ${start}`} className="list-gap">
        <button type="button" className="link" onClick={() => setStarts([...starts, start])}>
          Show {formatCount(Math.min(step, hidden))} more{hidden > step && ` of ${formatCount(hidden)}`}
        </button>
      </li>,
    )
    hidden = 0
  }
  for (const [index, item] of items.entries()) {
    if (isShown(item, index)) {
      closeGap(index)
      rows.push(render(item))
    } else hidden++
  }
  closeGap(items.length)

  return (
    <ol className={className} aria-label={label}>
      {rows}
    </ol>
  )
}
