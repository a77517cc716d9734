import { type ReactNode, useEffect, useRef } from 'react'
import type { SessionTurn } from '../data/types.ts'
import { useCommand } from '../keys/commands.ts'
import { useSelect } from '../trace/context.ts'
import { SeverityIcon } from '../ui/Badge.tsx'
import { formatDuration, formatTime } from '../ui/format.ts'

/** Of a long session it shows this many on each side of the current turn, the ends, and the flagged ones. */
const NEAR = 10

export function TurnBar({ turns, currentId }: { turns: SessionTurn[]; currentId: string }): ReactNode {
  const select = useSelect()
  const at = turns.findIndex(({ turnId }) => turnId === currentId)
  const step = (by: number) => (): void => select(() => turns[at + by] && { turn: turns[at + by]?.turnId })
  useCommand({ label: 'Next turn', keys: ']', run: step(1) })
  useCommand({ label: 'Previous turn', keys: '[', run: step(-1) })

  const current = useRef<HTMLButtonElement>(null)
  useEffect(() => {
    if (at >= 0) current.current?.scrollIntoView({ inline: 'nearest', block: 'nearest' })
  }, [at])

  const isShown = (index: number): boolean =>
    index === 0 || index === turns.length - 1 || Math.abs(index - at) <= NEAR || Boolean(turns[index]?.severity)
  return (
    <nav className="turn-bar" aria-label="Turns">
      <span className="muted">Turns</span>
      {turns.map(({ turnId, severity, startTime, durationMs }, index) => {
        if (!isShown(index))
          return (
            isShown(index - 1) && (
              <span key={turnId} className="muted">
                …
              </span>
            )
          )
        return (
          <button
            key={turnId}
            ref={index === at ? current : undefined}
            type="button"
            aria-current={index === at}
            aria-label={`Turn ${index + 1}${severity ? ', flagged' : ''}`}
            title={`${formatTime(startTime)}, ${formatDuration(durationMs)}`}
            data-tone={severity ?? undefined}
            onClick={() => select({ turn: turnId })}
          >
            {index + 1}
            {severity && <SeverityIcon severity={severity} />}
          </button>
        )
      })}
    </nav>
  )
}
