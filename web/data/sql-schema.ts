import type { UseQueryResult } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { useApi } from './hooks.ts'

type Schema = Answer<'GET /api/sql/schema'>
export type View = Schema['views'][number]

export function useSchema(): UseQueryResult<Schema> {
  return useApi('GET /api/sql/schema', {}, { staleTime: Number.POSITIVE_INFINITY })
}
