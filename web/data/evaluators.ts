import { keepPreviousData, type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type { Answer, BodyOf, QueryOf } from '../../api/types.ts'
import { type Action, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'
import { TIME_ZONE } from './time-zone.ts'

export type EvaluatorList = Answer<'GET /api/evaluators'>
export type EvaluatorSummary = EvaluatorList['evaluators'][number]
export type Evaluator = Answer<'GET /api/evaluators/{name}'>
export type Agreement = NonNullable<Evaluator['agreement']>
export type ScorePage = Answer<'GET /api/evaluators/{name}/scores'>
export type Score = Answer<'GET /api/turns/{traceId}/scores'>['scores'][number]

export function useEvaluatorList(project?: string): UseQueryResult<EvaluatorList> {
  return useApi('GET /api/evaluators', { query: { project } }, { refetchInterval: SETTLED_MS })
}

export function useEvaluator(name: string, query: { project?: string; version?: number }): UseQueryResult<Evaluator> {
  return useApi(
    'GET /api/evaluators/{name}',
    { params: { name }, query: { ...query, timeZone: TIME_ZONE } },
    {
      refetchInterval: ({ state }) => (state.data?.task?.state === 'running' ? LIVE_MS : SETTLED_MS),
      placeholderData: (previous) => (previous?.name === name ? previous : undefined),
    },
  )
}

export function useScores(
  name: string,
  query: QueryOf<'GET /api/evaluators/{name}/scores'>,
): UseQueryResult<ScorePage> {
  return useApi(
    'GET /api/evaluators/{name}/scores',
    { params: { name }, query },
    { refetchInterval: SETTLED_MS, placeholderData: keepPreviousData },
  )
}

export function useTurnScores(traceId: string): UseQueryResult<Answer<'GET /api/turns/{traceId}/scores'>> {
  // What is cached may be from before the turn went into a round.
  return useApi('GET /api/turns/{traceId}/scores', { params: { traceId } }, { refetchInterval: SETTLED_MS, gcTime: 0 })
}

export function useSaveEvaluator(isNew: boolean): Action<BodyOf<'POST /api/evaluators'>> {
  return useChange(({ name, ...body }) =>
    isNew
      ? callApi('POST /api/evaluators', { body: { name, ...body } })
      : callApi('POST /api/evaluators/{name}/versions', { params: { name }, body }),
  )
}

export function useTryCheck(): Action<BodyOf<'POST /api/checks/try'>, Answer<'POST /api/checks/try'>> {
  return useMutation({ mutationFn: (body) => callApi('POST /api/checks/try', { body }) })
}

/** Its own page is left first, and would otherwise ask for it once more. */
export function useDeleteEvaluator(name: string, leave: () => Promise<void>): Action<void> {
  const client = useQueryClient()
  return useMutation({
    async mutationFn() {
      await callApi('DELETE /api/evaluators/{name}', { params: { name } })
      await leave()
      client.removeQueries({ queryKey: ['GET /api/evaluators/{name}'], type: 'inactive' })
      await client.invalidateQueries({ queryKey: ['GET /api/evaluators'] })
    },
  })
}

export function useChooseVersion(name: string): Action<number> {
  return useChange((version) => callApi('PUT /api/evaluators/{name}/in-use', { params: { name }, body: { version } }))
}

export function useSetLive(name: string): Action<BodyOf<'PUT /api/evaluators/{name}/live'> | null> {
  const params = { name }
  return useChange((body) =>
    body
      ? callApi('PUT /api/evaluators/{name}/live', { params, body })
      : callApi('DELETE /api/evaluators/{name}/live', { params }),
  )
}

export function useStartScoring(name: string): Action<BodyOf<'POST /api/evaluators/{name}/score'>> {
  return useChange((body) => callApi('POST /api/evaluators/{name}/score', { params: { name }, body }))
}

export function useStartAligning(name: string): Action<void> {
  return useChange(() => callApi('POST /api/evaluators/{name}/align', { params: { name } }))
}
