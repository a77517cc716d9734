import { useNavigate, useSearch } from '@tanstack/react-router'
import { numberOf, oneOf, type RawSearch, type Search, usePageSearch } from '../search.ts'

export interface PromptSearch extends Search {
  /** By default the one in use. */
  version?: number | undefined
  /** The version that the changes are from. The version itself shows its text. */
  against?: number | undefined
  form?: 'edit' | 'optimise' | undefined
}

export function readPromptSearch(raw: RawSearch): PromptSearch {
  return { version: numberOf(raw.version), against: numberOf(raw.against), form: oneOf(['edit', 'optimise'], raw.form) }
}

export function usePromptSearch(): [PromptSearch, (change: PromptSearch) => void] {
  const search = useSearch({ from: '/prompts/$name' })
  const navigate = useNavigate({ from: '/prompts/$name' })
  return [search, (change) => navigate({ search: { ...search, ...change }, resetScroll: false })]
}

export function useOpenSaved(): (saved: { name: string; version: number | null }) => unknown {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  return ({ name, version }) =>
    navigate({ to: '/prompts/$name', params: { name }, search: { project, version: version ?? undefined } })
}
