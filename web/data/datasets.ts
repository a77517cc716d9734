import type { UseQueryResult } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { SETTLED_MS, useApi } from './hooks.ts'

export type Dataset = Answer<'POST /api/datasets'>

/** The latest changed first. */
export function useDatasetList(): UseQueryResult<Answer<'GET /api/datasets'>> {
  return useApi('GET /api/datasets', {}, { refetchInterval: SETTLED_MS })
}
