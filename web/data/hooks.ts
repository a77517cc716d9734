import {
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from '@tanstack/react-query'
import type { Answer, RequestOf, Route } from '../../api/types.ts'
import { callApi } from './request.ts'

export const LIVE_MS = 3000
/** Late spans and changed rules can still alter a closed turn, but seldom do. */
export const SETTLED_MS = 20_000

type Options<Of extends Route> = Omit<UseQueryOptions<Answer<Of>>, 'queryKey' | 'queryFn'>

export function apiQuery<Of extends Route>(
  route: Of,
  request: RequestOf<Of>,
  options?: Options<Of>,
): UseQueryOptions<Answer<Of>> {
  return { queryKey: [route, request], queryFn: ({ signal }) => callApi(route, request, signal), ...options }
}

export function useApi<Of extends Route>(
  route: Of,
  request: RequestOf<Of>,
  options?: Options<Of>,
): UseQueryResult<Answer<Of>> {
  return useQuery(apiQuery(route, request, options))
}

export type Action<Input, Output = unknown> = UseMutationResult<Output, Error, Input>

/** A mark or a setting shows on most screens, so all is fetched again. It is pending until the page has caught up. */
export function useChange<Input>(send: (input: Input) => Promise<unknown>): Action<Input> {
  const client = useQueryClient()
  return useMutation({ mutationFn: send, onSuccess: () => client.invalidateQueries() })
}
