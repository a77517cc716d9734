import type { UseQueryResult } from '@tanstack/react-query'
import type { BodyOf, CoverageGap, IssueDetail, IssueList, Mark } from '../../api/types.ts'
import { type Action, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'
import { TIME_ZONE } from './time-zone.ts'

/** In every state, so that a row can stay where it is when its state changes. */
export function useIssues(project: string | undefined): UseQueryResult<IssueList> {
  return useApi(
    'GET /api/issues',
    { query: { project, state: 'all', timeZone: TIME_ZONE } },
    { refetchInterval: LIVE_MS },
  )
}

/** Its statistics read many turns, so it is polled less often than a list. */
export function useIssue(id: string): UseQueryResult<IssueDetail> {
  return useApi(
    'GET /api/issues/{issueId}',
    { params: { issueId: id }, query: { timeZone: TIME_ZONE } },
    { refetchInterval: ({ state }) => (state.data ? 3 * LIVE_MS : false) },
  )
}

export function useCoverage(project: string | undefined): UseQueryResult<CoverageGap[]> {
  return useApi('GET /api/coverage', { query: { project } }, { refetchInterval: SETTLED_MS })
}

export function useSetIssueState(id: string): Action<BodyOf<'PUT /api/issues/{issueId}/state'>> {
  return useChange((body) => callApi('PUT /api/issues/{issueId}/state', { params: { issueId: id }, body }))
}

export function useSetMark(id: string): Action<Mark | null> {
  return useChange((mark) =>
    callApi('PUT /api/findings/{findingId}/mark', { params: { findingId: id }, body: { mark } }),
  )
}
