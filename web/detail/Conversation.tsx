import { ChevronRight, CornerDownRight, Wrench } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Message, Part } from '../data/types.ts'
import { lineOf } from '../payload/line.ts'
import { Payload } from '../payload/Payload.tsx'
import { SPEAKERS } from '../trace/speakers.ts'
import { Badge } from '../ui/Badge.tsx'
import { formatCount } from '../ui/format.ts'

interface ConversationProps {
  input: Part[]
  output: Part[]
  /** The message that was selected, which is open wherever it is. */
  wanted: Message | undefined
}

const SHOWN_AT_FIRST = 8
const STEP = 100

/** A prompt is mostly history, so only what is new in it is open. */
export function Conversation({ input, output, wanted }: ConversationProps): ReactNode {
  const [shown, setShown] = useState(SHOWN_AT_FIRST)
  const firstNew = input.findLastIndex((part) => part.role === 'assistant') + 1
  const opening = wanted?.text.slice(0, 100)
  const wantedAt = input.findLastIndex(
    ({ role, text }) => role === wanted?.role && role !== 'assistant' && text.slice(0, 100) === opening,
  )
  const hidden = Math.max(0, input.length - shown)
  const isReplyWanted = wanted?.role === 'assistant'
  const parts = input.flatMap((part, index) => {
    const isOpen = wantedAt >= 0 ? index === wantedAt : index >= firstNew && part.role !== 'system' && !isReplyWanted
    return index >= hidden || index === wantedAt ? { part, index, isOpen } : []
  })
  return (
    <>
      {input.length > 0 && (
        <section className="conversation" aria-label="Input">
          <h3>Input</h3>
          {hidden > 0 && (
            <button type="button" className="link" onClick={() => setShown(shown + STEP)}>
              Show {formatCount(Math.min(hidden, STEP), 'earlier message')}
              {hidden > STEP && ` of ${formatCount(hidden)}`}
            </button>
          )}
          {parts.map(({ part, index, isOpen }) => (
            <PartView key={index} part={part} startOpen={isOpen} />
          ))}
        </section>
      )}
      {output.length > 0 && (
        <section className="conversation" aria-label="Output">
          <h3>Output</h3>
          {[...output.entries()].map(([index, part]) => (
            <PartView key={index} part={part} startOpen={index >= output.length - SHOWN_AT_FIRST} />
          ))}
        </section>
      )}
    </>
  )
}

function PartView({ part, startOpen }: { part: Part; startOpen: boolean }): ReactNode {
  const [isOpen, setOpen] = useState(startOpen)
  const { name, icon: Icon } = speakerOf(part)
  const heading = (
    <button type="button" className="part-head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      <ChevronRight size={12} className="turning" />
      <Icon size={14} />
      <span className="truncate part-name">{name}</span>
      {part.failed && <Badge tone="high">failed</Badge>}
      {!isOpen && <span className="truncate muted part-line">{lineOf(part.text, 120)}</span>}
    </button>
  )
  return (
    <div className="part">
      <Payload label={name} heading={heading} text={part.text} prose={part.type === 'text'} folded={!isOpen} />
    </div>
  )
}

function speakerOf({ type, role, tool }: Part): (typeof SPEAKERS)['user'] {
  if (type === 'call') return { name: `Call ${tool}`, icon: Wrench }
  if (type === 'result') return { name: tool ? `Result of ${tool}` : 'Tool result', icon: CornerDownRight }
  return role ? SPEAKERS[role] : { name: 'Value', icon: CornerDownRight }
}
