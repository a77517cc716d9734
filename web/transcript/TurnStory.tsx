import './transcript.css'
import { type ReactNode, useMemo } from 'react'
import type { TurnDetail } from '../../api/types.ts'
import { CappedList } from '../ui/CappedList.tsx'
import { entriesOf } from './entries.ts'
import { Findings } from './Findings.tsx'
import { LoopRow } from './LoopRow.tsx'
import { StepRow } from './StepRow.tsx'

const ENTRIES_AT_ONCE = 80

/** A turn's findings, then its transcript. */
export function TurnStory({ detail }: { detail: TurnDetail }): ReactNode {
  const entries = useMemo(() => entriesOf(detail), [detail])
  return (
    <div className="turn-story">
      {detail.findings.length > 0 && <Findings detail={detail} entries={entries} />}
      {entries.length > 0 ? (
        <CappedList
          className="transcript"
          items={entries}
          step={ENTRIES_AT_ONCE}
          matters={(entry) => entry.findings.length > 0}
          isPinned={(_, index) => index === entries.length - 1}
        >
          {(entry) =>
            entry.type === 'loop' ? <LoopRow key={entry.key} loop={entry} /> : <StepRow key={entry.key} step={entry} />
          }
        </CappedList>
      ) : (
        <p className="muted">
          {detail.turn.isAgent
            ? 'The spans of this turn hold no messages and no tool calls.'
            : 'This trace has no agent, model or tool span, so it has no transcript and is not scanned.'}
        </p>
      )}
    </div>
  )
}
