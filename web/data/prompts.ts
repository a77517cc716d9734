import { type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type { Answer, BodyOf } from '../../api/types.ts'
import { type Action, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi } from './request.ts'

type PromptList = Answer<'GET /api/prompts'>
export type PromptSummary = PromptList['prompts'][number]
export type Prompt = Answer<'GET /api/prompts/{name}'>
export type PromptVersion = Prompt['versions'][number]
type Saved = Answer<'POST /api/prompts/lift'>

export function usePromptList(): UseQueryResult<PromptList> {
  return useApi('GET /api/prompts', {}, { refetchInterval: SETTLED_MS })
}

export function usePrompt(name: string): UseQueryResult<Prompt> {
  return useApi('GET /api/prompts/{name}', { params: { name } }, { refetchInterval: LIVE_MS })
}

export function usePromptText(name: string, version: number): UseQueryResult<Answer<'GET /api/prompts/{name}/text'>> {
  return useApi('GET /api/prompts/{name}/text', { params: { name }, query: { version } })
}

/** With `from`, it switches only if that is still the version in use. */
export function useSwitchPrompt(): Action<{ name: string; version: number | 'previous'; from: number }> {
  return useChange(({ name, version, from }) =>
    version === 'previous'
      ? callApi('POST /api/prompts/{name}/back', { params: { name }, body: { from } })
      : callApi('POST /api/prompts/{name}/use', { params: { name }, body: { version, from } }),
  )
}

/** `onSaved` is called once the page has the new version. */
export function useSavePrompt(
  onSaved?: (saved: Saved) => unknown,
): Action<{ name: string } & BodyOf<'POST /api/prompts/{name}/versions'>, Saved> {
  return useSaving(
    ({ name, ...body }) => callApi('POST /api/prompts/{name}/versions', { params: { name }, body }),
    onSaved,
  )
}

export function useLiftPrompt(onSaved: (saved: Saved) => unknown): Action<BodyOf<'POST /api/prompts/lift'>, Saved> {
  return useSaving((body) => callApi('POST /api/prompts/lift', { body }), onSaved)
}

function useSaving<Input>(
  send: (input: Input) => Promise<Saved>,
  onSaved?: (saved: Saved) => unknown,
): Action<Input, Saved> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: send,
    onSuccess: (saved) => client.invalidateQueries().then(() => onSaved?.(saved)),
  })
}

export function useOptimise(
  name: string,
  onStarted: () => unknown,
): Action<BodyOf<'POST /api/prompts/{name}/optimise'>> {
  return useChange((body) => callApi('POST /api/prompts/{name}/optimise', { params: { name }, body }).then(onStarted))
}

export function useDeletePrompt(name: string, onDeleted: () => unknown): Action<void> {
  return useChange(() => callApi('DELETE /api/prompts/{name}', { params: { name } }).then(onDeleted))
}
