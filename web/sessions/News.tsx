import { ArrowUp } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent } from 'react'
import type { SessionPage } from '../../api/types.ts'
import { type SessionNews, useSessionNews } from '../data/sessions.ts'
import { useCommand } from '../keys/commands.ts'
import { formatCount } from '../ui/format.ts'
import { filterOf, useChangeSessionsSearch, useSessionsSearch } from './search.ts'

/** Tells of what has come since the page was read. Only an empty list takes it in unasked. */
export function News({ page, onRefresh }: { page: SessionPage; onRefresh(): void }): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const { data } = useSessionNews(filterOf(search), page.snapshot)
  const news = data && describe(data)
  const isEmpty = page.total === 0

  function show(): void {
    if (search.cursor) change({})
    else onRefresh()
    scrollTo({ top: 0 })
  }

  const fill = useEffectEvent(onRefresh)
  useEffect(() => {
    if (isEmpty && news) fill()
  }, [isEmpty, news])
  useCommand({ label: 'Show new sessions', keys: '.', enabled: Boolean(news), run: show })

  return (
    <div className="news" role="status">
      {news && !isEmpty && (
        <div>
          <button type="button" title="Show them (.)" aria-keyshortcuts="." onClick={show}>
            <ArrowUp size={14} />
            {news}
          </button>
          {/* In any other order they may land pages away. */}
          {search.sort !== 'newest' && (
            <button type="button" onClick={() => change({ sort: 'newest' })}>
              Newest first
            </button>
          )}
        </div>
      )}
    </div>
  )
}

function describe({ total, flagged }: SessionNews): string | undefined {
  const parts = [total > 0 && formatCount(total, 'new session'), flagged > 0 && `${formatCount(flagged)} newly flagged`]
  return parts.filter(Boolean).join(', ') || undefined
}
