import './payload.css'
import { type ReactNode, use, useMemo } from 'react'
import { VirtualList } from '../ui/VirtualList.tsx'
import { blocksOf, heightOfBlock } from './blocks.ts'
import { Highlighted, SoughtContext } from './Highlighted.tsx'

const keyOf = (_: string, index: number): string => String(index)

/** A block is taller than its pane, and its list settles on its place only over a few frames. */
function showMatch(block: HTMLElement | null): () => void {
  const timer = setTimeout(() => block?.querySelector('mark')?.scrollIntoView({ block: 'nearest' }), 250)
  return () => clearTimeout(timer)
}

/** A text of any length. A long one scrolls by itself, and opens where the sought words are. */
export function TextBlocks({
  text,
  label,
  prose = false,
}: {
  text: string
  label: string
  prose?: boolean
}): ReactNode {
  const sought = use(SoughtContext)
  const blocks = useMemo(() => blocksOf(text), [text])
  const match = useMemo(
    () => (sought ? blocks.findIndex((block) => sought.test(block.normalize('NFC'))) : -1),
    [blocks, sought],
  )
  const className = prose ? 'prose' : 'payload-body mono'
  const render = (block: string, index: number): ReactNode => (
    <div ref={index === match ? showMatch : undefined} className="text-block" dir={prose ? 'auto' : 'ltr'}>
      <Highlighted text={block} />
    </div>
  )
  if (blocks.length === 1) return <div className={`${className} unbounded`}>{render(text, 0)}</div>
  return (
    <VirtualList
      className={`${className} payload-body`}
      role="group"
      aria-label={label}
      rows={blocks}
      keyOf={keyOf}
      heightOf={heightOfBlock}
      reveal={{ index: match, key: String(sought) }}
    >
      {render}
    </VirtualList>
  )
}
