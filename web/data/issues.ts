import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query'
import type { CoverageGap, IssueDetail, IssueList, IssueState, Mark } from '../../api/types.ts'
import { type Action, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'

export function useIssues(project: string | undefined, state?: IssueState): UseQueryResult<IssueList> {
  return useApi(
    'GET /api/issues',
    { query: { project, state } },
    { refetchInterval: LIVE_MS, placeholderData: keepPreviousData },
  )
}

/** Its statistics read many turns, so it is polled less often than a list. */
export function useIssue(id: string): UseQueryResult<IssueDetail> {
  return useApi(
    'GET /api/issues/{id}',
    { params: { id } },
    { refetchInterval: ({ state }) => (state.data ? 3 * LIVE_MS : false) },
  )
}

export function useCoverage(project: string | undefined): UseQueryResult<CoverageGap[]> {
  return useApi('GET /api/coverage', { query: { project } }, { refetchInterval: SETTLED_MS })
}

export function useSetIssueState(id: string): Action<Exclude<IssueState, 'regressed'>> {
  return useChange((state) => callApi('PUT /api/issues/{id}/state', { params: { id }, body: { state } }))
}

export function useSetMark(id: string): Action<Mark | null> {
  return useChange((mark) => callApi('PUT /api/findings/{id}/mark', { params: { id }, body: { mark } }))
}
