import { useNavigate, useSearch } from '@tanstack/react-router'
import { flagOf, type RawSearch, textOf } from '../search.ts'

/** The help shows on every empty screen, so these keys belong to no one route. */
export interface SetupSearch {
  language?: string | undefined
  framework?: string | undefined
  /** On /setup: follow the demo as it loads. */
  demo?: true | undefined
}

export function useSetupSearch(): SetupSearch {
  const raw: RawSearch = useSearch({ strict: false })
  const idOf = (value: unknown): string | undefined => textOf(value)?.trim().toLowerCase() || undefined
  return { language: idOf(raw.language), framework: idOf(raw.framework), demo: flagOf(raw.demo) }
}

export function useChangeSetupSearch(): (change: SetupSearch) => Promise<void> {
  const navigate = useNavigate()
  return (change) =>
    navigate({ to: '.', search: (search: RawSearch) => ({ ...search, ...change }), resetScroll: false })
}
