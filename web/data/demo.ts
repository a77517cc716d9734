import { type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { type Action, apiQuery, LIVE_MS, useApi } from './hooks.ts'
import { callApi } from './request.ts'

export type Demo = Answer<'GET /api/demo'>

const PROGRESS_MS = 400

export function isUnderWay(demo: Demo | undefined): boolean {
  return ['sending', 'scanning', 'evaluating'].includes(demo?.state ?? '')
}

export function useDemo(): UseQueryResult<Demo> {
  return useApi(
    'GET /api/demo',
    {},
    { refetchInterval: ({ state }) => (isUnderWay(state.data) ? PROGRESS_MS : LIVE_MS) },
  )
}

export function useLoadDemo(onStarted: () => Promise<void>): Action<void> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: async () => {
      client.setQueryData(apiQuery('GET /api/demo', {}).queryKey, await callApi('PUT /api/demo', {}))
      await onStarted()
    },
  })
}
