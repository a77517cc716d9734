import './virtual-list.css'
import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import { type ComponentProps, type ReactNode, useCallback, useEffect, useEffectEvent, useRef } from 'react'

export interface Reveal {
  index: number
  /** The list scrolls when this changes, and not when rows merely come or go. */
  key: string
  atTop?: boolean
}

interface VirtualListProps<Row> extends Omit<ComponentProps<'div'>, 'children'> {
  rows: Row[]
  keyOf(row: Row, index: number): string
  /** A guess, in pixels. Rows are measured as they come into view. */
  heightOf(row: Row): number
  /** This row also stays in the page while out of view, so that it keeps the focus. */
  reveal?: Reveal | undefined
  onTopRow?(row: Row): void
  footer?: ReactNode
  children(row: Row, index: number): ReactNode
}

/** Scrolls, and renders only the rows in view. */
export function VirtualList<Row>(props: VirtualListProps<Row>): ReactNode {
  const { rows, keyOf, heightOf, reveal, onTopRow, footer, children: render, className = '', ...rest } = props
  const scroller = useRef<HTMLDivElement>(null)
  const kept = reveal?.index ?? -1
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => heightOf(rows[index] as Row),
    getItemKey: useCallback((index: number) => keyOf(rows[index] as Row, index), [rows, keyOf]),
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) =>
        [...new Set([...defaultRangeExtractor(range), kept])].filter((index) => index >= 0).sort((a, b) => a - b),
      [kept],
    ),
    overscan: 12,
    scrollPaddingStart: reveal?.atTop ? 0 : 48,
    scrollPaddingEnd: 48,
    useFlushSync: false,
    // A list that is as high as its rows has no height until it has some.
    initialRect: { width: 0, height: 600 },
  })

  const scrollToRevealed = useEffectEvent(() => {
    if (!reveal || kept < 0) return
    const { startIndex = 0, endIndex = 0 } = list.range ?? {}
    const isNear = kept >= startIndex - 2 && kept <= endIndex + 2
    list.scrollToIndex(kept, { align: reveal.atTop ? 'start' : isNear ? 'auto' : 'center' })
  })
  const revealed = kept >= 0 && reveal?.key
  useEffect(() => {
    if (revealed) scrollToRevealed()
  }, [revealed])

  const top = rows[list.range?.startIndex ?? 0]
  const tellTop = useEffectEvent((row: Row) => onTopRow?.(row))
  useEffect(() => {
    if (top) tellTop(top)
  }, [top])

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div ref={scroller} className={`virtual-list ${className}`} tabIndex={0} {...rest}>
      <div className="virtual-rows" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => (
          <div key={key} ref={list.measureElement} data-index={index} style={{ transform: `translateY(${start}px)` }}>
            {render(rows[index] as Row, index)}
          </div>
        ))}
      </div>
      {footer}
    </div>
  )
}
