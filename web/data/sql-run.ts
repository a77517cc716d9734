import { skipToken, type UseQueryResult, useQuery, useQueryClient } from '@tanstack/react-query'
import type { SqlResult } from '../../api/types.ts'
import { callApi } from './request.ts'

export interface Run {
  sql: string
  result: SqlResult
  /** As the person waited for it. */
  ms: number
}

export interface Runner {
  query: UseQueryResult<Run>
  /** Drops what is known of this query, so that it runs again as soon as it is the page's. */
  forget(sql: string): void
  cancel(): void
}

/** A result stays as it is until it is asked for again, also on the way back from a link in it. */
export function useRun(sql: string | undefined): Runner {
  const client = useQueryClient()
  const query = useQuery({
    queryKey: ['sql', sql],
    queryFn: sql === undefined ? skipToken : ({ signal }) => run(sql, signal),
    staleTime: Number.POSITIVE_INFINITY,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    retry: false,
    structuralSharing: false,
  })
  return {
    query,
    forget: (text) => client.resetQueries({ queryKey: ['sql', text] }),
    cancel: () => client.cancelQueries({ queryKey: ['sql', sql] }),
  }
}

async function run(sql: string, signal: AbortSignal): Promise<Run> {
  const start = performance.now()
  const result = await callApi('POST /api/sql', { body: { sql } }, signal)
  return { sql, result, ms: performance.now() - start }
}
