import { type UseQueryResult, useMutation } from '@tanstack/react-query'
import type { Investigation, SqlResult } from '../../api/types.ts'
import { type Action, LIVE_MS, useApi } from './hooks.ts'
import { callApi } from './request.ts'

export type IssueJob = NonNullable<Investigation['latestJob']>
export type Task = IssueJob['task']

const WORKING_MS = 1000

export function useInvestigation(issueId: string): UseQueryResult<Investigation> {
  return useApi(
    'GET /api/issues/{issueId}/investigation',
    { params: { issueId } },
    { refetchInterval: ({ state }) => (state.data?.latestJob?.state === 'running' ? WORKING_MS : LIVE_MS) },
  )
}

export function useRunAgain(sql: string): Action<void, SqlResult> {
  return useMutation({ mutationFn: () => callApi('POST /api/sql', { body: { sql } }) })
}
