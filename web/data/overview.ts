import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { resolveTimeRange, spellForApi, type TimeRangeKeys } from '../ui/time-range.ts'
import { LIVE_MS, SETTLED_MS, useApi } from './hooks.ts'
import { TIME_ZONE } from './time-zone.ts'

export type Overview = Answer<'GET /api/overview'>
export type Figures = Overview['totals']

export function useOverview(project: string | undefined, range: TimeRangeKeys): UseQueryResult<Overview> {
  return useApi(
    'GET /api/overview',
    { query: { project, ...spellForApi(range), timeZone: TIME_ZONE } },
    {
      enabled: !resolveTimeRange(range, 0).problem,
      refetchInterval: ({ state }) => (state.data?.totals.turns ? SETTLED_MS : LIVE_MS),
      placeholderData: keepPreviousData,
    },
  )
}
