import type { UseQueryResult } from '@tanstack/react-query'
import type { Answer, SavedReplay } from '../../api/types.ts'
import { LIVE_MS, useApi } from './hooks.ts'

const POLL_MS = 400

export function useReplay(replayId: string): UseQueryResult<SavedReplay> {
  return useApi(
    'GET /api/replays/{replayId}',
    { params: { replayId } },
    { refetchInterval: ({ state }) => state.data?.state === 'running' && POLL_MS },
  )
}

export function useReplayList(): UseQueryResult<Answer<'GET /api/replays'>> {
  return useApi(
    'GET /api/replays',
    {},
    {
      staleTime: 0,
      refetchInterval: ({ state }) => (state.data?.replays.some((one) => one.state === 'running') ? LIVE_MS : false),
    },
  )
}
