import type { ReactNode } from 'react'
import type { Message } from '../data/types.ts'
import { SpanLink } from '../spans/SpanLink.tsx'
import { Fold } from '../ui/Fold.tsx'
import { excerpt } from '../ui/format.ts'
import { LongText } from '../ui/LongText.tsx'
import type { MessageEntry } from './entries.ts'
import { RuleBadges } from './RuleBadges.tsx'

const SPEAKERS: Record<Message['role'], string> = { system: 'System', user: 'User', assistant: 'Agent', tool: 'Tool' }

export function MessageRow({ entry: { message, span, findings } }: { entry: MessageEntry }): ReactNode {
  const { role, text } = message
  return (
    <li className="message" data-role={role} data-tone={findings[0]?.severity}>
      <SpanLink span={span} className="speaker" title="Show the span">
        {SPEAKERS[role]}
      </SpanLink>
      <div className="said">
        <RuleBadges findings={findings} />
        {role === 'system' ? (
          <Fold summary={<span className="truncate">{excerpt(text, 80)}</span>}>
            <LongText text={text.trim()} />
          </Fold>
        ) : (
          <LongText text={text.trim()} />
        )}
      </div>
    </li>
  )
}
