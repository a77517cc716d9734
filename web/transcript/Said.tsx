import { type ReactNode, useState } from 'react'
import { RuleBadges } from '../findings/RuleBadges.tsx'
import { Highlighted } from '../payload/Highlighted.tsx'
import type { MessageEntry } from '../trace/entries.ts'
import { SPEAKERS } from '../trace/speakers.ts'
import { excerpt } from '../ui/format.ts'
import { Markdown } from '../ui/Markdown.tsx'

interface SaidProps {
  entry: MessageEntry
  isSelected: boolean
  /** A match is shown in the text as it was written. */
  isFound: boolean
  onChoose(): void
}

export function Said({
  entry: { message, depth, agent, findings },
  isSelected,
  isFound,
  onChoose,
}: SaidProps): ReactNode {
  const [isWhole, setWhole] = useState(false)
  const { role, cut } = message
  const text = message.text.trim()
  const opening = openingOf(text)
  const { icon: Icon, name } = SPEAKERS[role]
  // What a sub-agent hears as its user is the task that its caller gave it.
  const speaker =
    depth > 0 || agent ? ({ user: depth > 0 ? 'Task' : name, assistant: agent }[role as string] ?? name) : name
  return (
    // biome-ignore lint/a11y: the speaker's button does the same for a keyboard
    <div className="said" data-role={role} onClick={() => getSelection()?.isCollapsed !== false && onChoose()}>
      <button type="button" className="speaker" aria-current={isSelected}>
        <Icon size={14} />
        <span className="truncate">{speaker}</span>
      </button>
      <div className="words">
        {role === 'system' ? (
          <p className="truncate muted">{excerpt(text, 200)}</p>
        ) : role === 'assistant' && text && !isFound ? (
          <Markdown text={isWhole ? text : opening} />
        ) : (
          <p dir="auto">
            {text ? <Highlighted text={isWhole ? text : opening} /> : <span className="muted">An empty message</span>}
          </p>
        )}
        {role !== 'system' && !isWhole && opening !== text && (
          <button
            type="button"
            className="link"
            onClick={(event) => {
              event.stopPropagation()
              setWhole(true)
            }}
          >
            Show more
          </button>
        )}
        {role !== 'system' && cut && (isWhole || opening === text) && (
          <button type="button" className="link">
            Open the whole message
          </button>
        )}
        <RuleBadges findings={findings} />
      </div>
    </div>
  )
}

const FIRST_CHARACTERS = 900
const FIRST_LINES = 14

function openingOf(text: string): string {
  const opening = text.slice(0, FIRST_CHARACTERS).split('\n', FIRST_LINES).join('\n')
  // A button that reveals a few words is not worth its click.
  return text.length - opening.length < 120 ? text : `${opening.toWellFormed().trimEnd()}…`
}
