import {
  Bot,
  CircleDollarSign,
  CircleDot,
  CircleX,
  Flag,
  ListChecks,
  type LucideIcon,
  Timer,
  User,
  Wrench,
} from 'lucide-react'
import type { ValueKey } from '../data/sessions.ts'
import { DOLLARS, DURATION, type Scale } from './amounts.ts'
import type { SessionsSearch } from './search.ts'

interface Named {
  label: string
  icon: LucideIcon
}

type Bound = `${'min' | 'max'}${'DurationMs' | 'CostUsd'}`
type FlagFilter = Named & { kind: 'flag'; keys: ['flagged' | 'failed'] }
export type ValueFilter = Named & { kind: 'value'; keys: [ValueKey] }
export type RangeFilter = Named & { kind: 'range'; keys: [min: Bound, max: Bound]; scale: Scale; meaning: string }
export type Filter = FlagFilter | ValueFilter | RangeFilter

/** Those that show as chips. Time and text have controls of their own. */
export const FILTERS: Filter[] = [
  { kind: 'flag', keys: ['flagged'], label: 'Flagged', icon: Flag },
  { kind: 'value', keys: ['rule'], label: 'Rule', icon: ListChecks },
  { kind: 'value', keys: ['issue'], label: 'Issue', icon: CircleDot },
  { kind: 'value', keys: ['tool'], label: 'Tool', icon: Wrench },
  { kind: 'value', keys: ['model'], label: 'Model', icon: Bot },
  { kind: 'flag', keys: ['failed'], label: 'Failed call', icon: CircleX },
  { kind: 'value', keys: ['user'], label: 'User', icon: User },
  {
    kind: 'range',
    keys: ['minDurationMs', 'maxDurationMs'],
    label: 'Turn duration',
    icon: Timer,
    scale: DURATION,
    meaning: 'How long one turn of the session took.',
  },
  {
    kind: 'range',
    keys: ['minCostUsd', 'maxCostUsd'],
    label: 'Session cost',
    icon: CircleDollarSign,
    scale: DOLLARS,
    meaning: 'What the whole session cost.',
  },
]

export function activeFilters(search: SessionsSearch): Filter[] {
  return FILTERS.filter(({ keys }) => keys.some((key) => search[key] !== undefined))
}

export function without(keys: (keyof SessionsSearch)[]): SessionsSearch {
  return Object.fromEntries(keys.map((key) => [key, undefined]))
}

export const NO_FILTER: SessionsSearch = without(['q', 'from', 'to', 'last', ...FILTERS.flatMap(({ keys }) => keys)])

export function isFiltered(search: SessionsSearch): boolean {
  return Object.entries(search).some(([key, value]) => key in NO_FILTER && value !== undefined)
}

export function writeBound(scale: Scale, bound: string | undefined): string {
  if (bound === undefined) return ''
  return Number.isFinite(Number(bound)) ? scale.write(Number(bound)) : bound
}

export function describeRange({ keys, scale }: RangeFilter, search: SessionsSearch): string {
  const [min, max] = keys.map((key) => writeBound(scale, search[key]))
  if (min && max) return `${min} – ${max}`
  return min ? `≥ ${min}` : `≤ ${max}`
}
