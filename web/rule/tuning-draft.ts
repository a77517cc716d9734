import { useNavigate, useSearch } from '@tanstack/react-router'
import { useState } from 'react'
import { parseSearch, stringifySearch } from '../search.ts'
import type { Draft } from './tuning.ts'

/** It is kept in the URL, so that Back from a turn in the preview restores it. Its scope begins as the page's project. */
export function useTuningDraft(): [Draft, (draft: Draft) => void] {
  const { project, draft: inUrl = '' } = useSearch({ from: '/rules/$ruleId' })
  const navigate = useNavigate({ from: '/rules/$ruleId' })
  // The URL follows a moment later, and a field that waited for it would lose its caret.
  const [ahead, setAhead] = useState<string | null>(null)
  const change = async (draft: Draft): Promise<void> => {
    const changed = stringifySearch(draft).slice(1)
    setAhead(changed)
    await navigate({ search: { project, draft: changed || undefined }, replace: true, resetScroll: false })
    setAhead((latest) => (latest === changed ? null : latest))
  }
  return [{ project, ...parseSearch(ahead ?? inUrl) }, change]
}
