import './trace.css'
import { ListTree, MessagesSquare } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels'
import { DetailPane } from '../detail/DetailPane.tsx'
import { useCommand } from '../keys/commands.ts'
import { SoughtContext } from '../payload/Highlighted.tsx'
import { rangeOf } from '../timeline/range.ts'
import { Timeline } from '../timeline/Timeline.tsx'
import { Transcript } from '../transcript/Transcript.tsx'
import { SpanTree } from '../tree/SpanTree.tsx'
import { useMedia } from '../ui/media.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { TraceContext } from './context.ts'
import { FindBox } from './FindBox.tsx'
import { FindingSteps } from './FindingSteps.tsx'
import { type TurnStop, useFound } from './find.ts'
import { useChangeSearch, useTraceSearch } from './search.ts'
import { resolve } from './selection.ts'
import type { Story } from './story.ts'

interface TraceViewProps {
  /** The turns that are loaded. */
  stories: [Story, ...Story[]]
  /** All the turns, in order. */
  turns: TurnStop[]
  /** These three are for a session. */
  turnBar?(current: Story): ReactNode
  headingOf?(story: Story): ReactNode
  footer?: ReactNode
}

const VIEWS = [
  {
    value: undefined,
    label: (
      <>
        <MessagesSquare size={14} /> Transcript
      </>
    ),
    title: 'What was said and done (T)',
  },
  {
    value: 'tree',
    label: (
      <>
        <ListTree size={14} /> Tree
      </>
    ),
    title: 'Every span (T)',
  },
] as const

/** A timeline, a transcript or a tree, and the details of the one selection that they share. */
export function TraceView({ stories, turns, turnBar, headingOf, footer }: TraceViewProps): ReactNode {
  const { turn, span, item, finding, view, zoom, q = '' } = useTraceSearch()
  const change = useChangeSearch()
  const isSession = turns.length > 1
  // A lone turn needs no naming, and a stale name should not hide its selection.
  const named = isSession ? turn : undefined
  const selection = useMemo(
    () => resolve(stories, { turn: named, span, item, finding }),
    [stories, named, span, item, finding],
  )
  const trace = useMemo(() => ({ stories, selection }), [stories, selection])
  const found = useFound(stories, turns, q, view === 'tree')

  const [top, setTop] = useState<{ id: string; asOf: string | undefined }>()
  const follows = top?.asOf === turn && !view && !zoom
  const current = selection?.story ?? stories.find(({ id }) => id === (follows ? top?.id : turn)) ?? stories[0]
  const range = useMemo(() => rangeOf(current.detail.turn, zoom), [current, zoom])
  const show = (next: typeof view): void => change({ view: next, turn: isSession ? current.id : turn })
  useCommand({
    label: view ? 'Show the transcript' : 'Show the span tree',
    keys: 't',
    run: () => show(view ? undefined : 'tree'),
  })

  const isWide = useMedia('(width >= 800px)')
  const hasSide = isWide && selection !== undefined
  const layout = useDefaultLayout({ id: 'trace', panelIds: hasSide ? ['story', 'details'] : ['story'] })
  const isStray = named !== undefined && !turns.some(({ turnId }) => turnId === named)
  const missing = isStray ? 'turn' : !selection && ((span && 'span') || (finding && 'finding'))
  const number = turns.findIndex(({ turnId }) => turnId === current.id) + 1
  return (
    <TraceContext value={trace}>
      <SoughtContext value={found.sought}>
        {turnBar?.(current)}
        <Group className="trace-panes" {...layout}>
          <Panel id="story" minSize={340}>
            <div className="trace-main">
              <div className="trace-tools">
                <Segmented label="View" choices={VIEWS} value={view} onChange={show} />
                <FindBox found={found} />
                <FindingSteps turns={turns} />
              </div>
              {missing && (
                <p className="notice" data-tone="medium" role="status">
                  The {missing} that this link names is not here.
                  {missing === 'finding' && ' A changed rule may have withdrawn it.'}
                </p>
              )}
              <Timeline
                story={current}
                range={range}
                isZoomed={Boolean(zoom)}
                title={isSession ? `Turn ${number}` : undefined}
              />
              {view === 'tree' ? (
                <SpanTree key={current.id} story={current} range={range} found={found} />
              ) : (
                <Transcript
                  found={found}
                  headingOf={headingOf}
                  footer={footer}
                  onTopStory={({ id }) => setTop({ id, asOf: turn })}
                />
              )}
            </div>
          </Panel>
          {hasSide && <Separator className="trace-divider" aria-label="Width of the details" />}
          {hasSide && (
            <Panel id="details" defaultSize="42%" minSize={320}>
              <DetailPane selection={selection} />
            </Panel>
          )}
        </Group>
        {selection && !isWide && (
          <div className="trace-sheet">
            <DetailPane selection={selection} />
          </div>
        )}
      </SoughtContext>
    </TraceContext>
  )
}
