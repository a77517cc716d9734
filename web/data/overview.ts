import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { resolveTimeRange, type TimeRangeKeys } from '../ui/time-range.ts'
import { LIVE_MS, SETTLED_MS } from './hooks.ts'
import { callApi } from './request.ts'
import { TIME_ZONE } from './time-zone.ts'

export type Overview = Answer<'GET /api/overview'>
export type Figures = Overview['totals']

/** The range is worked out anew for each refresh, so that "last 24 hours" moves with the clock. */
export function useOverview(project: string | undefined, range: TimeRangeKeys): UseQueryResult<Overview> {
  return useQuery({
    queryKey: ['GET /api/overview', project, range],
    queryFn: ({ signal }) => {
      const resolved = resolveTimeRange(range, Date.now())
      const [from, to] = [resolved.from, resolved.to].map((ms) => (ms === undefined ? ms : new Date(ms).toISOString()))
      return callApi('GET /api/overview', { query: { project, from, to, timeZone: TIME_ZONE } }, signal)
    },
    enabled: !resolveTimeRange(range, 0).problem,
    refetchInterval: ({ state }) => (state.data?.totals.turns ? SETTLED_MS : LIVE_MS),
    placeholderData: keepPreviousData,
  })
}
