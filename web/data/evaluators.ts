import type { UseQueryResult } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { SETTLED_MS, useApi } from './hooks.ts'

export type EvaluatorList = Answer<'GET /api/evaluators'>
export type EvaluatorSummary = EvaluatorList['evaluators'][number]

export function useEvaluatorList(): UseQueryResult<EvaluatorList> {
  return useApi('GET /api/evaluators', {}, { refetchInterval: SETTLED_MS })
}
