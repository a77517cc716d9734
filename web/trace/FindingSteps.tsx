import { ChevronDown, ChevronUp, Flag } from 'lucide-react'
import type { ReactNode } from 'react'
import { useCommand } from '../keys/commands.ts'
import { IconButton } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { useSelect, useTrace } from './context.ts'
import type { TurnStop } from './find.ts'
import type { Target } from './search.ts'
import { resolve } from './selection.ts'

/** Steps through the findings of all the turns, and from the last round to the first. */
export function FindingSteps({ turns }: { turns: TurnStop[] }): ReactNode {
  const { stories, selection } = useTrace()
  const select = useSelect()
  const stops = turns.flatMap(({ turnId: turn, findings }, place): (Target & { place: number })[] => {
    const loaded = stories.find(({ id }) => id === turn)?.detail.findings
    const ids = loaded?.map(({ findingId }) => findingId) ?? Array<undefined>(findings).fill(undefined)
    return ids.map((finding) => ({ turn, finding, place }))
  })

  const step = (by: 1 | -1) => (): void =>
    select((latest) => {
      const from = resolve(stories, latest)
      const current = from?.finding ?? from?.entry?.findings[0]
      const at = current ? stops.findIndex(({ finding }) => finding === current.findingId) : -1
      const place = Math.max(
        0,
        turns.findIndex(({ turnId }) => turnId === latest.turn),
      )
      const ahead = Math.max(
        0,
        stops.findIndex((stop) => stop.place >= place),
      )
      const next = stops.at(at < 0 ? ahead + Math.min(0, by) : (at + by) % stops.length)
      return next && { turn: next.turn, finding: next.finding ?? (by > 0 ? 'first' : 'last') }
    })
  useCommand({ label: 'Next finding', keys: 'n', enabled: stops.length > 0, run: step(1) })
  useCommand({ label: 'Previous finding', keys: 'shift+n', enabled: stops.length > 0, run: step(-1) })

  if (stops.length === 0)
    return (
      <span className="finding-steps">
        <span className="muted finding-words">No findings</span>
      </span>
    )
  const at = selection?.finding ? stops.findIndex(({ finding }) => finding === selection.finding?.findingId) : -1
  return (
    <span className="finding-steps">
      <span className="finding-count" aria-hidden="true">
        <Flag size={14} />
        {at >= 0 && `${at + 1}/`}
        {formatCount(stops.length)}
      </span>
      <span className="finding-words" aria-live="polite">
        {at < 0 ? formatCount(stops.length, 'finding') : `Finding ${at + 1} of ${formatCount(stops.length)}`}
      </span>
      <IconButton icon={ChevronUp} label="Previous finding" title="Previous finding (Shift+N)" onClick={step(-1)} />
      <IconButton icon={ChevronDown} label="Next finding" title="Next finding (N)" onClick={step(1)} />
    </span>
  )
}
