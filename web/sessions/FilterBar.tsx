import './filter-bar.css'
import { ArrowDownWideNarrow, Plus } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { itemsWith, Menu } from '../ui/Menu.tsx'
import { Popover } from '../ui/Popover.tsx'
import { TimeRange } from '../ui/TimeRange.tsx'
import { FilterChip } from './FilterChip.tsx'
import { FilterEditor } from './FilterEditor.tsx'
import {
  activeFilters,
  FILTERS,
  isFiltered,
  NO_FILTER,
  type RangeFilter,
  type ValueFilter,
  without,
} from './filters.ts'
import { SearchBox } from './SearchBox.tsx'
import { type SessionsSearch, SORTS, type Sort, useChangeSessionsSearch, useSessionsSearch } from './search.ts'

const SORT_LABELS: Record<Sort, string> = {
  flagged: 'Flagged first',
  newest: 'Newest',
  oldest: 'Oldest',
  slowest: 'Slowest turn',
  costliest: 'Highest cost',
  longest: 'Most turns',
}

export function FilterBar(): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const addButton = useRef<HTMLButtonElement>(null)
  const sortButton = useRef<HTMLButtonElement>(null)
  const active = activeFilters(search)
  useCommand({ label: 'Add a filter', keys: 'f', run: () => addButton.current?.click() })
  useCommand({ label: 'Clear the filters', keys: 'shift+f', enabled: isFiltered(search), run: () => change(NO_FILTER) })
  useCommand({ label: 'Sort sessions', keys: 's', run: () => sortButton.current?.click() })

  function remove(changes: SessionsSearch): void {
    // The button that had the focus is about to go.
    addButton.current?.focus()
    change(changes)
  }

  const add = (
    <>
      <Plus size={14} />
      Filter
    </>
  )
  const sort = (
    <>
      <ArrowDownWideNarrow size={14} />
      <span className="visually-hidden">Sort: </span>
      {SORT_LABELS[search.sort ?? 'flagged']}
    </>
  )
  return (
    <search className="filter-bar">
      <div>
        <SearchBox />
        <Popover label="Add a filter" trigger={add} ref={addButton}>
          {(close) => <NewFilter onDone={close} />}
        </Popover>
        <TimeRange value={search} onChange={change} />
        <Popover label="Sort" trigger={sort} ref={sortButton} className="button sort-button">
          {(close) => <SortMenu onDone={close} />}
        </Popover>
      </div>
      {active.length > 0 && (
        <ul aria-label="Filters">
          {active.map((filter) => (
            <FilterChip key={filter.label} filter={filter} onRemove={() => remove(without(filter.keys))} />
          ))}
          <li>
            <Button variant="quiet" onClick={() => remove(NO_FILTER)}>
              Clear all
            </Button>
          </li>
        </ul>
      )}
    </search>
  )
}

function NewFilter({ onDone }: { onDone(): void }): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const [typed, setTyped] = useState('')
  const [chosen, setChosen] = useState<ValueFilter | RangeFilter>()
  if (chosen) return <FilterEditor filter={chosen} onDone={onDone} />

  const items = itemsWith(
    typed,
    FILTERS.map((filter) => ({
      key: filter.label,
      label: filter.label,
      icon: <filter.icon size={14} />,
      checked: activeFilters(search).includes(filter),
      run() {
        if (filter.kind !== 'flag') return setChosen(filter)
        onDone()
        change({ [filter.keys[0]]: search[filter.keys[0]] ? undefined : true })
      },
    })),
  )
  return (
    <Menu prompt="Filter by…" typed={typed} onType={setTyped} items={items} note={!items[0] && 'No such filter.'} />
  )
}

function SortMenu({ onDone }: { onDone(): void }): ReactNode {
  const { sort: current = 'flagged' } = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const [typed, setTyped] = useState('')
  const items = itemsWith(
    typed,
    SORTS.map((sort) => ({
      key: sort,
      label: SORT_LABELS[sort],
      checked: sort === current,
      run() {
        onDone()
        change({ sort: sort === 'flagged' ? undefined : sort })
      },
    })),
  )
  return <Menu prompt="Sort by…" typed={typed} onType={setTyped} items={items} note={!items[0] && 'No such order.'} />
}
