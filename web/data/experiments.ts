import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { Answer, CaseTrials, Design, Experiment, Results } from '../../api/types.ts'
import { type Action, apiQuery, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'

export type Variant = Experiment['variants'][number]
export type Summary = Results['variants'][number]['summary']
export type Comparison = NonNullable<Results['variants'][number]['comparison']>
export type CaseRow = Results['cases'][number]
export type Trial = CaseTrials['variants'][number][number]

const RUNNING_MS = 1000

export function useExperimentList(): UseQueryResult<Answer<'GET /api/experiments'>> {
  return useApi(
    'GET /api/experiments',
    {},
    { refetchInterval: ({ state }) => (state.data?.experiments.some(isRunning) ? RUNNING_MS : LIVE_MS) },
  )
}

export function useResults(experimentId: string): UseQueryResult<Results> {
  return useApi(
    'GET /api/experiments/{experimentId}/results',
    { params: { experimentId } },
    {
      // Each answer is worked out from all the trials so far, so a large experiment is asked less often.
      refetchInterval: ({ state: { data } }) =>
        data && isRunning(data.experiment) ? Math.max(RUNNING_MS, data.experiment.done) : SETTLED_MS,
    },
  )
}

/** It is fetched again whenever one of the case's trials has ended. */
export function useCaseTrials(experimentId: string, { caseId, variants }: CaseRow): UseQueryResult<CaseTrials> {
  const route = 'GET /api/experiments/{experimentId}/trials'
  const request = { params: { experimentId }, query: { caseId } }
  return useQuery({
    ...apiQuery(route, request, { placeholderData: keepPreviousData }),
    queryKey: [route, request, variants],
  })
}

export function useStartExperiment(onStarted: (experiment: Experiment) => unknown): Action<Design> {
  return useChange((body) => callApi('POST /api/experiments', { body }).then(onStarted))
}

export function useSteerExperiment(experimentId: string): Action<'cancel' | 'resume'> {
  return useChange((action) => callApi(`POST /api/experiments/{experimentId}/${action}`, { params: { experimentId } }))
}

export function useDeleteExperiment(experimentId: string, onDeleted: () => unknown): Action<void> {
  return useChange(() =>
    callApi('DELETE /api/experiments/{experimentId}', { params: { experimentId } }).then(onDeleted),
  )
}

function isRunning({ state }: Experiment): boolean {
  return state === 'running'
}
