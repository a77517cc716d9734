import { Sparkles, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useFilterValues } from '../data/sessions.ts'
import { ModelMark } from '../findings/ModelMark.tsx'
import { Popover } from '../ui/Popover.tsx'
import { FilterEditor } from './FilterEditor.tsx'
import { describeRange, type Filter } from './filters.ts'
import { type SessionsSearch, useSessionsSearch } from './search.ts'

interface FilterChipProps {
  filter: Filter
  isByModel: boolean
  onRemove(): void
}

export function FilterChip({ filter, isByModel, onRemove }: FilterChipProps): ReactNode {
  const search = useSessionsSearch()
  const name = (
    <>
      <filter.icon size={14} />
      <FilterName filter={filter} search={search} />
      {isByModel && <Sparkles size={14} className="by-model" role="img" aria-label="added by the model" />}
    </>
  )
  return (
    <li className="filter-chip">
      {filter.kind === 'flag' ? (
        <span className="filter-name">{name}</span>
      ) : (
        <Popover label={filter.label} trigger={name} className="filter-name">
          {(close) => <FilterEditor filter={filter} onDone={close} />}
        </Popover>
      )}
      <button
        type="button"
        className="filter-remove"
        aria-label={`Remove the filter ${filter.label}`}
        onClick={onRemove}
      >
        <X size={14} />
      </button>
    </li>
  )
}

/** The filter in words, such as "Tool refund". */
export function FilterName({ filter, search }: { filter: Filter; search: SessionsSearch }): ReactNode {
  if (filter.kind === 'flag') return filter.label
  const value = filter.kind === 'range' ? describeRange(filter, search) : (search[filter.keys[0]] ?? '')
  const [key] = filter.keys
  return (
    <>
      <span className="muted">{filter.label}</span>{' '}
      {key === 'rule' || key === 'issue' ? (
        <FoundName of={key} value={value} />
      ) : (
        <bdi className="truncate">{value}</bdi>
      )}
    </>
  )
}

/** An issue by its title, and with a mark on what only a model has found. */
function FoundName({ of, value }: { of: 'rule' | 'issue'; value: string }): ReactNode {
  const { data } = useFilterValues({ key: of, containing: value, limit: 1 })
  const known = data?.values.find((one) => one.value === value)
  return (
    <>
      <bdi className="truncate">{known?.label ?? value}</bdi>
      {known?.byModel && <ModelMark />}
    </>
  )
}
