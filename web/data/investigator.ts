import { keepPreviousData, type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type { Answer, BodyOf, InvestigatorStatus, RuleDraft, Run } from '../../api/types.ts'
import { type Action, LIVE_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'

export type RunPage = Answer<'GET /api/investigator/runs'>
export type RunSummary = RunPage['runs'][number]
export type Job = Run['jobs'][number]
export type Settings = InvestigatorStatus['settings']

export const RUNS_PER_PAGE = 20
const RUNNING_MS = 1000

export function useInvestigator(): UseQueryResult<InvestigatorStatus> {
  return useApi(
    'GET /api/investigator',
    {},
    { refetchInterval: ({ state }) => (state.data?.running ? RUNNING_MS : LIVE_MS) },
  )
}

export function useSaveSettings(): Action<BodyOf<'PUT /api/investigator'>> {
  return useChange((body) => callApi('PUT /api/investigator', { body }))
}

export function useRuns(project: string | undefined, page: number): UseQueryResult<RunPage> {
  return useApi(
    'GET /api/investigator/runs',
    { query: { project, limit: RUNS_PER_PAGE, offset: (page - 1) * RUNS_PER_PAGE } },
    {
      refetchInterval: ({ state }) => (state.data?.runs.some((run) => run.state === 'running') ? RUNNING_MS : LIVE_MS),
      placeholderData: keepPreviousData,
    },
  )
}

const RUN_POLLS: Record<Run['state'], number | false> = {
  running: RUNNING_MS,
  waiting: LIVE_MS,
  done: false,
  cancelled: false,
}

export function useRun(runId: string): UseQueryResult<Run> {
  return useApi(
    'GET /api/investigator/runs/{runId}',
    { params: { runId } },
    {
      // A job that was cancelled takes a moment to stop, and only then is its cost known.
      refetchInterval: ({ state: { data } }) =>
        data ? (data.jobs.some((job) => job.state === 'running') ? RUNNING_MS : RUN_POLLS[data.state]) : false,
    },
  )
}

/** Gives null when there is nothing to do. */
export function useStartRun(): Action<BodyOf<'POST /api/investigator/runs'>, Run | null> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: async (body) => (await callApi('POST /api/investigator/runs', { body })).run,
    onSuccess: () => client.invalidateQueries(),
  })
}

export function useResumeRun(runId: string): Action<void> {
  return useChange(() => callApi('POST /api/investigator/runs/{runId}/resume', { params: { runId } }))
}

export function useCancelRun(runId: string): Action<void> {
  return useChange(() => callApi('POST /api/investigator/runs/{runId}/cancel', { params: { runId } }))
}

export function useWatches(project: string | undefined): UseQueryResult<Answer<'GET /api/watches'>> {
  return useApi('GET /api/watches', { query: { project } }, { refetchInterval: LIVE_MS })
}

export function useAddWatch(): Action<BodyOf<'POST /api/watches'>> {
  return useChange((body) => callApi('POST /api/watches', { body }))
}

export function useRemoveWatch(watchId: string): Action<void> {
  return useChange(() => callApi('DELETE /api/watches/{watchId}', { params: { watchId } }))
}

export function useDrafts(
  project: string | undefined,
  everyMs: number = LIVE_MS,
): UseQueryResult<Answer<'GET /api/rule-drafts'>> {
  return useApi('GET /api/rule-drafts', { query: { project } }, { refetchInterval: everyMs })
}

export function useRetestDraft(draftId: string): Action<void> {
  return useChange(() => callApi('POST /api/rule-drafts/{draftId}/backtest', { params: { draftId } }))
}

export function useAcceptDraft(draftId: string, onDecided?: (draft: RuleDraft) => void): Action<string> {
  return useChange((ruleId) =>
    callApi('POST /api/rule-drafts/{draftId}/accept', { params: { draftId }, body: { ruleId } }).then(onDecided),
  )
}

export function useDismissDraft(draftId: string, onDecided?: (draft: RuleDraft) => void): Action<string | undefined> {
  return useChange((reason) =>
    callApi('POST /api/rule-drafts/{draftId}/dismiss', { params: { draftId }, body: { reason } }).then(onDecided),
  )
}
