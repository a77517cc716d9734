import { keepPreviousData, type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type {
  AlertStatus,
  AlertTest,
  Answer,
  Backtest,
  BodyOf,
  RuleInfo,
  RuleList,
  RuleTuning,
} from '../../api/types.ts'
import { type Action, LIVE_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'

export type CustomRule = Omit<NonNullable<RuleInfo['custom']>, 'path' | 'problem' | 'issue'>
export type Scope = Omit<RuleTuning, 'options'>
export type Inherited = Answer<'GET /api/rules/{ruleId}/inherited'>
export type Preview = Answer<'POST /api/rules/{ruleId}/preview'>
export type AlertTarget = AlertStatus['targets'][number]
export type TargetChange = BodyOf<'PUT /api/alerts/targets/{name}'>

const RESCAN_MS = 1000

export function useRules(project: string | undefined): UseQueryResult<RuleList> {
  return useApi(
    'GET /api/rules',
    { query: { project } },
    {
      refetchInterval: ({ state }) => (state.data?.rescan ? RESCAN_MS : 2 * LIVE_MS),
    },
  )
}

function getRules(project: string | undefined): Promise<RuleList> {
  return callApi('GET /api/rules', { query: { project } })
}

function putTunings(ruleId: string, tunings: RuleTuning[]): Promise<unknown> {
  return callApi('PUT /api/rules/{ruleId}/tunings', { params: { ruleId }, body: { tunings } })
}

export function useSaveTunings(ruleId: string): Action<RuleTuning[]> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: (tunings) => putTunings(ruleId, tunings),
    // The preview is of no use any more, and slow to make again.
    onSuccess: () =>
      client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'POST /api/rules/{ruleId}/preview' }),
  })
}

export function useScopeNames(project: string | undefined): UseQueryResult<Answer<'GET /api/rule-scopes'>> {
  return useApi('GET /api/rule-scopes', { query: { project } }, { refetchOnWindowFocus: false })
}

export function useInherited(id: string, { project, agent, tool }: Scope): UseQueryResult<Inherited> {
  return useApi(
    'GET /api/rules/{ruleId}/inherited',
    { params: { ruleId: id }, query: { project, agent, tool } },
    { placeholderData: keepPreviousData },
  )
}

/** A newer draft cancels the request for an older one. */
export function usePreview(id: string, body: BodyOf<'POST /api/rules/{ruleId}/preview'>): UseQueryResult<Preview> {
  return useApi(
    'POST /api/rules/{ruleId}/preview',
    { params: { ruleId: id }, body },
    { placeholderData: keepPreviousData, refetchOnWindowFocus: false, retry: false, gcTime: 0 },
  )
}

/** For one project, or for all. Switching back takes the tuning away, rather than leaving one that says nothing. */
export function useSwitchRule({ id, tunings }: RuleInfo, project: string | undefined): Action<boolean> {
  const isSwitch = (tuning: RuleTuning): boolean =>
    tuning.project === project && !tuning.agent && !tuning.tool && 'enabled' in tuning.options
  return useChange(async (enabled) => {
    const rest = tunings.flatMap((tuning) => {
      if (!isSwitch(tuning)) return tuning
      const { enabled: _, ...options } = tuning.options
      return Object.keys(options).length > 0 ? { ...tuning, options } : []
    })
    if (tunings.some(isSwitch)) {
      await putTunings(id, rest)
      // Only the server knows what the wider settings come to.
      if ((await getRules(project)).rules.find((rule) => rule.id === id)?.enabled === enabled) return
    }
    await putTunings(id, [...rest, { project, options: { enabled } }])
  })
}

export function useSaveRule(): Action<CustomRule> {
  return useChange(({ id, ...rule }) => callApi('PUT /api/rules/{ruleId}', { params: { ruleId: id }, body: rule }))
}

/** The rule's page is left first, or it would say for a moment that there is no such rule. */
export function useDeleteRule(ruleId: string, leave: () => Promise<void>): Action<void> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: () => callApi('DELETE /api/rules/{ruleId}', { params: { ruleId } }),
    onSuccess: () => leave().then(() => client.invalidateQueries()),
  })
}

export function useBacktest(project: string | undefined): Action<string, Backtest> {
  return useMutation({ mutationFn: (sql) => callApi('POST /api/rules/test', { body: { sql, project } }) })
}

export function useAlerts(): UseQueryResult<AlertStatus> {
  return useApi('GET /api/alerts', {}, { refetchInterval: LIVE_MS })
}

export function useTestAlert(target: string): Action<void, AlertTest[]> {
  return useMutation({ mutationFn: () => callApi('POST /api/alerts/test', { query: { target } }) })
}

export function useSaveTarget(): Action<TargetChange & { name: string }> {
  return useChange(({ name, ...body }) => callApi('PUT /api/alerts/targets/{name}', { params: { name }, body }))
}

export function useRemoveTarget(name: string): Action<void> {
  return useChange(() => callApi('DELETE /api/alerts/targets/{name}', { params: { name } }))
}
