import { Link } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import { useSessionTurns } from '../data/turns.ts'
import type { SessionTurn } from '../data/types.ts'
import { useSelect } from '../trace/context.ts'
import { useTraceSearch } from '../trace/search.ts'
import { type Story, storyOf } from '../trace/story.ts'
import { TraceView } from '../trace/TraceView.tsx'
import { TurnFacts } from '../trace/TurnFacts.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { ErrorState, LoadingState } from '../ui/states.tsx'
import { pageAround } from './pages.ts'
import { TurnBar } from './TurnBar.tsx'

/** The page of turns that holds the one in the URL, as one transcript. */
export function SessionTurns({ turns }: { turns: SessionTurn[] }): ReactNode {
  const { project, turn: wanted } = useTraceSearch()
  const select = useSelect()
  const { start, end } = pageAround(turns, wanted)
  const queries = useSessionTurns(turns.slice(start, end))
  const stories = useSame(queries.flatMap(({ data }) => (data ? storyOf(data) : [])))

  // A page shows once it is whole, so that nothing moves as it loads. A turn that arrives later joins it.
  const [shownFrom, setShownFrom] = useState<number>()
  if (shownFrom !== start && queries.every(({ data }) => data)) setShownFrom(start)
  const failed = queries.find(({ data, error }) => error && !data)
  if (shownFrom !== start || !hasSome(stories)) {
    const retry = (): unknown => Promise.all(queries.map((query) => query.data ?? query.refetch()))
    return failed?.error ? <ErrorState error={failed.error} onRetry={retry} /> : <LoadingState />
  }

  const jump = (index: number, label: string): ReactNode => (
    <div className="other-turns">
      <Button onClick={() => select({ turn: turns[index]?.turnId })}>{label}</Button>
    </div>
  )
  function headingOf({ id, detail }: Story): ReactNode {
    const index = turns.findIndex(({ turnId }) => turnId === id)
    return (
      <>
        {index === start && start > 0 && jump(start - 1, formatCount(start, 'earlier turn'))}
        <header className="turn-heading" data-first={index === 0}>
          <h2>Turn {index + 1}</h2>
          <TurnFacts turn={detail.turn} />
          <Link
            to="/turns/$turnId"
            params={{ turnId: id }}
            search={{ project }}
            className="link"
            aria-label={`Open turn ${index + 1}`}
          >
            Open
          </Link>
        </header>
      </>
    )
  }
  return (
    <TraceView
      stories={stories}
      turns={turns}
      turnBar={({ id }) => turns.length > 1 && <TurnBar turns={turns} currentId={id} />}
      headingOf={headingOf}
      footer={end < turns.length && jump(end, formatCount(turns.length - end, 'later turn'))}
    />
  )
}

function hasSome<Item>(items: Item[]): items is [Item, ...Item[]] {
  return items.length > 0
}

/** The same array for as long as its items are the same. */
function useSame<Item>(items: Item[]): Item[] {
  const [kept, keep] = useState(items)
  if (kept.length === items.length && kept.every((item, index) => item === items[index])) return kept
  keep(items)
  return items
}
