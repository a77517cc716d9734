import type { UseQueryResult } from '@tanstack/react-query'
import type { Answer } from '../../api/types.ts'
import { type Action, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'

export type PromptList = Answer<'GET /api/prompts'>
export type PromptSummary = PromptList['prompts'][number]

export function usePromptList(): UseQueryResult<PromptList> {
  return useApi('GET /api/prompts', {}, { refetchInterval: SETTLED_MS })
}

/** With `from`, it switches only if that is still the version in use. */
export function useSwitchPrompt(): Action<{ name: string; version: number; from?: number }> {
  return useChange(({ name, ...body }) => callApi('POST /api/prompts/{name}/use', { params: { name }, body }))
}
