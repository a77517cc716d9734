import './detail.css'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Finding } from '../../api/types.ts'
import type { ModelCall } from '../data/types.ts'
import { FindingCard } from '../findings/FindingCard.tsx'
import { useCommand } from '../keys/commands.ts'
import { useSelect } from '../trace/context.ts'
import { KindIcon } from '../trace/KindIcon.tsx'
import { useChangeSearch, useTraceSearch } from '../trace/search.ts'
import type { Selection } from '../trace/selection.ts'
import { IconButton } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { excerpt } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { CallFacts } from './CallFacts.tsx'
import { Compare } from './Compare.tsx'
import { SpanContent, ToolContent } from './Content.tsx'
import { Attributes, Events } from './Raw.tsx'

export function DetailPane({ selection }: { selection: Selection }): ReactNode {
  const { story, span, call, entry } = selection
  const select = useSelect()
  const change = useChangeSearch()
  const modelCall = call ? undefined : story.detail.modelCalls.find(({ callId }) => callId === span.spanId)
  const subject = call ?? modelCall
  const wanted = useTraceSearch().tab
  const tab = wanted === 'compare' && !subject ? undefined : wanted
  const close = (): void => select({ turn: story.id })
  useCommand({ label: 'Close the details', keys: 'escape', run: close })
  useCommand({
    label: 'Compare with another call',
    keys: 'c',
    enabled: Boolean(subject),
    run: () => change({ tab: tab === 'compare' ? undefined : 'compare' }),
  })

  const tabs = [
    { value: undefined, label: 'Content' },
    ...(subject ? ([{ value: 'compare', label: 'Compare' }] as const) : []),
    { value: 'attributes', label: 'Attributes' },
    { value: 'events', label: 'Events' },
  ] as const
  const finding = findingOf(selection)
  return (
    <aside className="detail-pane" aria-label="Details">
      <header>
        <KindIcon kind={call ? 'tool' : span.kind} />
        <h2 className="truncate">{titleOf(selection, modelCall)}</h2>
        <CopyButton text={() => window.location.href} label="Copy a link to this" />
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div className="detail-body" tabIndex={0}>
        {finding && <FindingCard finding={finding} at={selection} />}
        <CallFacts selection={selection} modelCall={modelCall} />
        <Segmented label="Details to show" choices={tabs} value={tab} onChange={(next) => change({ tab: next })} />
        <div key={`${story.id} ${span.spanId} ${entry?.key}`} className="detail-parts">
          {tab === undefined &&
            (call ? <ToolContent span={span} callId={call.callId} /> : <SpanContent selection={selection} />)}
          {tab === 'compare' && subject && <Compare story={story} call={subject} />}
          {(tab === 'attributes' || tab === 'events') && call?.source === 'messages' && (
            <p className="muted">This call has no span. These are of the model call that asked for it.</p>
          )}
          {tab === 'attributes' && <Attributes span={span} />}
          {tab === 'events' && <Events span={span} />}
        </div>
      </div>
    </aside>
  )
}

function titleOf({ span, call }: Selection, modelCall: ModelCall | undefined): string {
  return excerpt(call?.tool ?? modelCall?.model ?? span.name, 200) || 'Unnamed span'
}

/** The one that the reader came by, or else the worst that points here. */
function findingOf({ story, span, call, entry, finding }: Selection): Finding | undefined {
  return finding ?? (entry && (call || entry.span === span) ? entry.findings : story.marks.ofSpan(span.spanId))[0]
}
