import { Sparkles, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { FilterPreview } from './FilterPreview.tsx'
import { explain } from './plain.ts'
import type { PlainFiltering } from './plain-filter.ts'
import { useSessionsSearch } from './search.ts'

/** The quiet lines under the chips: what a model added, and which words had no effect. */
export function PlainOutcome({ outcome, resolve, dismiss }: PlainFiltering): ReactNode {
  const { q } = useSessionsSearch()
  const { unread = [], added = [], note, isAsking } = outcome ?? {}
  const ambiguous = unread.filter(({ choices }) => choices.length > 0)
  const rest = unread.filter(({ choices }) => choices.length === 0)
  // A search for "not flagged" would be no nearer to what was meant.
  const searchable = unread.filter(({ reason }) => reason === 'unknown').map(({ words }) => words)
  const hasLines = unread.length > 0 || added.length > 0 || Boolean(note)

  return (
    <section className="plain-outcome" role="status" aria-label="How the words were read">
      {hasLines && (
        <>
          <div>
            {added.map(({ words, filter }) => (
              <p key={JSON.stringify(filter)}>
                <Sparkles size={14} className="by-model" />
                <span>
                  The model read “<bdi>{words}</bdi>” as
                </span>
                <FilterPreview filter={filter} />
              </p>
            ))}
            {ambiguous.map(({ words, choices }) => (
              <p key={words}>
                <span>
                  “<bdi>{words}</bdi>” could be
                </span>
                {choices.map((choice) => (
                  <button type="button" key={JSON.stringify(choice)} onClick={() => resolve([words], choice)}>
                    <FilterPreview filter={choice} />
                  </button>
                ))}
              </p>
            ))}
            {rest.length > 0 && (
              <p>
                <span>Not understood: {rest.map(explain).join(', ')}</span>
                {searchable.length > 0 && (
                  <button
                    type="button"
                    className="link"
                    onClick={() => resolve(searchable, { q: [q ?? [], searchable].flat().join(' ') })}
                  >
                    Search the text for {searchable.length < rest.length ? `“${searchable.join(' ')}”` : 'these words'}
                  </button>
                )}
                {isAsking && (
                  <span className="asking">
                    <Sparkles size={14} className="by-model" />
                    Asking the model…
                  </span>
                )}
              </p>
            )}
            {note && <p>{note}</p>}
          </div>
          <button type="button" className="dismiss" aria-label="Dismiss" onClick={dismiss}>
            <X size={14} />
          </button>
        </>
      )}
    </section>
  )
}
