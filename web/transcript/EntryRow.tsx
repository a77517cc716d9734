import type { CSSProperties, ReactNode } from 'react'
import type { Entry } from '../trace/entries.ts'
import { toneOf } from '../trace/marks.ts'
import { LoopLine, ModelLine, ToolLine } from './lines.tsx'
import { Said } from './Said.tsx'

interface EntryRowProps {
  entry: Entry
  inLoop: boolean
  isOpen: boolean
  isSelected: boolean
  isFound: boolean
  onChoose(): void
}

/** Deeper steps would leave no room for their text. */
const MAX_INDENT = 5

export function EntryRow({ entry, inLoop, isOpen, isSelected, isFound, onChoose }: EntryRowProps): ReactNode {
  const press = { type: 'button', 'aria-current': isSelected, onClick: onChoose } as const
  return (
    <div
      className="entry"
      data-type={entry.type}
      data-tool={entry.type === 'tool' ? entry.call.tool : undefined}
      data-tone={toneOf(entry.findings)}
      data-selected={isSelected || undefined}
      data-found={isFound || undefined}
      style={{ '--depth': Math.min(entry.depth + Number(inLoop), MAX_INDENT) } as CSSProperties}
    >
      {entry.type === 'message' ? (
        <Said entry={entry} isFound={isFound} isSelected={isSelected} onChoose={onChoose} />
      ) : (
        <button className="call-line" aria-expanded={entry.type === 'loop' ? isOpen : undefined} {...press}>
          {entry.type === 'tool' && <ToolLine entry={entry} />}
          {entry.type === 'model' && <ModelLine entry={entry} />}
          {entry.type === 'loop' && <LoopLine entry={entry} />}
        </button>
      )}
    </div>
  )
}
