import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useSessionCount } from '../data/sessions.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { EmptyState } from '../ui/states.tsx'
import { describeTimeRange } from '../ui/time-range.ts'
import { FilterName } from './FilterChip.tsx'
import { activeFilters, NO_FILTER, without } from './filters.ts'
import { filterOf, type SessionsSearch, useChangeSessionsSearch, useSessionsSearch } from './search.ts'

/** Says for each condition how many sessions there would be without it. */
export function NoMatches(): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const { q, from, to, last, project } = search
  return (
    <EmptyState title="No session matches">
      <p>Drop a condition to see more:</p>
      <ul className="conditions">
        {q && (
          <Condition keys={['q']}>
            <span className="muted">Text</span> <bdi>{q}</bdi>
          </Condition>
        )}
        {(from || to || last) && <Condition keys={['from', 'to', 'last']}>{describeTimeRange(search)}</Condition>}
        {activeFilters(search).map((filter) => (
          <Condition key={filter.label} keys={filter.keys}>
            <FilterName filter={filter} search={search} />
          </Condition>
        ))}
        {project && (
          <Condition keys={['project']}>
            <span className="muted">Project</span> <bdi>{project}</bdi>
          </Condition>
        )}
      </ul>
      <Button onClick={() => change(NO_FILTER)}>Clear all filters</Button>
    </EmptyState>
  )
}

function Condition({ keys, children }: { keys: (keyof SessionsSearch)[]; children: ReactNode }): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const count = useSessionCount(filterOf({ ...search, ...without(keys) }))
  return (
    <li>
      <button type="button" onClick={() => change(without(keys))}>
        <X size={14} />
        <span className="truncate">{children}</span> {count === 0 && <span className="muted">still none</span>}
        {Boolean(count) && <span className="link">{formatCount(count ?? null, 'session')} without it</span>}
      </button>
    </li>
  )
}
