import { type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import type { Answer } from '../../api/types.ts'
import { type Action, apiQuery, LIVE_MS, useApi } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { useSetupSearch } from './search.ts'

export type Demo = Answer<'GET /api/demo'>

const PROGRESS_MS = 400

export function isUnderWay(demo: Demo | undefined): boolean {
  return demo?.state === 'sending' || demo?.state === 'scanning'
}

export function useDemo(): UseQueryResult<Demo> {
  return useApi(
    'GET /api/demo',
    {},
    { refetchInterval: ({ state }) => (isUnderWay(state.data) ? PROGRESS_MS : LIVE_MS) },
  )
}

/** Goes to a page of its own, because an empty screen gives way as soon as the demo's first turn lands. */
export function useLoadDemo(): Action<void> {
  const client = useQueryClient()
  const navigate = useNavigate()
  const { demo: following } = useSetupSearch()
  return useMutation({
    mutationFn: async () => {
      client.setQueryData(apiQuery('GET /api/demo', {}).queryKey, await callApi('PUT /api/demo', {}))
      if (!following) await navigate({ to: '/setup', search: { demo: true } })
    },
  })
}
