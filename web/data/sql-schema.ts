import type { UseQueryResult } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { useApi } from './hooks.ts'

type Schema = Answer<'GET /api/sql/schema'>
export type View = Schema['views'][number]
export type Dialect = Schema['dialect']

export function useSchema(): UseQueryResult<Schema> {
  return useApi('GET /api/sql/schema', {}, { staleTime: Number.POSITIVE_INFINITY })
}

/** Undefined until it is known. */
export function useDialect(): Dialect | undefined {
  return useSchema().data?.dialect
}
