import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query'
import type { BodyOf, CoverageGap, IssueDetail, IssueList, Mark } from '../../api/types.ts'
import { type Action, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { OWN_PROJECT } from './projects.ts'
import { callApi } from './request.ts'
import { TIME_ZONE } from './time-zone.ts'

export const ISSUES_PER_PAGE = 50
const MOST_IDS = 200

export function useIssues(
  project: string | undefined,
  state: string | undefined,
  page: number,
): UseQueryResult<IssueList> {
  const paging = { limit: ISSUES_PER_PAGE, offset: (page - 1) * ISSUES_PER_PAGE }
  return useApi(
    'GET /api/issues',
    { query: { project, state, ...paging, timeZone: TIME_ZONE } },
    { refetchInterval: LIVE_MS, placeholderData: keepPreviousData },
  )
}

/** In any state and at any rank. */
export function useIssuesById(project: string | undefined, ids: string[]): UseQueryResult<IssueList> {
  return useApi(
    'GET /api/issues',
    { query: { project, state: 'all', ids: ids.slice(0, MOST_IDS).join(','), limit: MOST_IDS, timeZone: TIME_ZONE } },
    { enabled: ids.length > 0, refetchInterval: LIVE_MS, gcTime: 0 },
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

/** The gaps of our own agents are not the user's to close, so they show only in that project. */
export function useCoverage(project: string | undefined): UseQueryResult<CoverageGap[]> {
  const select = (gaps: CoverageGap[]): CoverageGap[] => gaps.filter((gap) => project || gap.project !== OWN_PROJECT)
  return useApi('GET /api/coverage', { query: { project } }, { refetchInterval: SETTLED_MS, select })
}

export function useSetIssueState(id: string): Action<BodyOf<'PUT /api/issues/{issueId}/state'>> {
  return useChange((body) => callApi('PUT /api/issues/{issueId}/state', { params: { issueId: id }, body }))
}

export function useSetMark(id: string): Action<Mark | null> {
  return useChange((mark) =>
    callApi('PUT /api/findings/{findingId}/mark', { params: { findingId: id }, body: { mark } }),
  )
}
