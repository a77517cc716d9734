import { ArrowDownWideNarrow, CalendarClock, Folder, type LucideIcon, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PlainFilter } from '../data/sessions.ts'
import { describeTimeRange } from '../ui/time-range.ts'
import { FilterName } from './FilterChip.tsx'
import { activeFilters } from './filters.ts'
import { searchOf } from './plain.ts'
import { SORT_LABELS } from './search.ts'

/** A filter as small chips that do nothing. */
export function FilterPreview({ filter }: { filter: PlainFilter }): ReactNode {
  const search = searchOf(filter)
  const { project, q, sort, from, to, last } = search
  return (
    <>
      {project && (
        <Chip icon={Folder}>
          <span className="muted">Project</span> <bdi className="truncate">{project}</bdi>
        </Chip>
      )}
      {activeFilters(search).map((one) => (
        <Chip key={one.label} icon={one.icon}>
          <FilterName filter={one} search={search} />
        </Chip>
      ))}
      {q && (
        <Chip icon={Search}>
          <span className="muted">Text</span> <bdi className="truncate">{q}</bdi>
        </Chip>
      )}
      {(from || to || last) && <Chip icon={CalendarClock}>{describeTimeRange(search)}</Chip>}
      {sort && <Chip icon={ArrowDownWideNarrow}>{SORT_LABELS[sort]}</Chip>}
    </>
  )
}

function Chip({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <span className="preview-chip">
      <Icon size={12} />
      {children}
    </span>
  )
}
