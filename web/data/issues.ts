import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { CoverageGap, IssueDetail, IssueList, IssueState, Mark } from '../../api/types.ts'
import { type Action, useChange } from './change.ts'
import { LIVE_MS, SETTLED_MS } from './queries.ts'
import { getJson, sendJson } from './request.ts'

export function useIssues(project: string | undefined, state?: IssueState): UseQueryResult<IssueList> {
  return useQuery({
    queryKey: ['issues', project, state],
    queryFn: () => getJson<IssueList>(['issues'], { project, state }),
    refetchInterval: LIVE_MS,
    placeholderData: keepPreviousData,
  })
}

/** Its statistics read many turns, so it is polled less often than a list. */
export function useIssue(issueId: string): UseQueryResult<IssueDetail> {
  return useQuery({
    queryKey: ['issue', issueId],
    queryFn: () => getJson<IssueDetail>(['issues', issueId]),
    refetchInterval: ({ state }) => (state.data ? 3 * LIVE_MS : false),
  })
}

export function useCoverage(project: string | undefined): UseQueryResult<CoverageGap[]> {
  return useQuery({
    queryKey: ['coverage', project],
    queryFn: () => getJson<CoverageGap[]>(['coverage'], { project }),
    refetchInterval: SETTLED_MS,
  })
}

export function useSetIssueState(issueId: string): Action<Exclude<IssueState, 'regressed'>> {
  return useChange((state) => sendJson('PUT', ['issues', issueId, 'state'], { state }))
}

export function useSetMark(findingId: string): Action<Mark | null> {
  return useChange((mark) => sendJson('PUT', ['findings', findingId, 'mark'], { mark }))
}
