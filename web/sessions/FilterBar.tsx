import './filter-bar.css'
import './plain.css'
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
  type Filter,
  isFiltered,
  NO_FILTER,
  type RangeFilter,
  type ValueFilter,
  without,
} from './filters.ts'
import { PlainOutcome } from './PlainOutcome.tsx'
import { searchOf } from './plain.ts'
import { usePlainFiltering } from './plain-filter.ts'
import { SearchBox } from './SearchBox.tsx'
import { type SessionsSearch, SORT_LABELS, SORTS, useChangeSessionsSearch, useSessionsSearch } from './search.ts'

export function FilterBar(): ReactNode {
  const search = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const addButton = useRef<HTMLButtonElement>(null)
  const sortButton = useRef<HTMLButtonElement>(null)
  const active = activeFilters(search)
  const plain = usePlainFiltering()
  const byModel = plain.outcome?.added.map(({ filter }) => searchOf(filter)) ?? []
  const isByModel = ({ keys }: Filter): boolean =>
    keys.some((key) => search[key] !== undefined && byModel.some((added) => added[key] === search[key]))
  useCommand({ label: 'Add a filter', keys: 'f', run: () => addButton.current?.click() })
  useCommand({ label: 'Clear the filters', keys: 'shift+f', enabled: isFiltered(search), run: clear })
  useCommand({ label: 'Sort sessions', keys: 's', run: () => sortButton.current?.click() })

  function clear(): void {
    plain.dismiss()
    change(NO_FILTER)
  }

  function remove(changes: SessionsSearch): void {
    // The button that had the focus is about to go.
    addButton.current?.focus()
    if (changes === NO_FILTER) plain.dismiss()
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
        <SearchBox onFilter={plain.apply} />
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
            <FilterChip
              key={filter.label}
              filter={filter}
              isByModel={isByModel(filter)}
              onRemove={() => remove(without(filter.keys))}
            />
          ))}
          <li>
            <Button variant="quiet" onClick={() => remove(NO_FILTER)}>
              Clear all
            </Button>
          </li>
        </ul>
      )}
      <PlainOutcome {...plain} />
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
