import { type UseQueryOptions, type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type { Answer, BodyOf } from '../../api/types.ts'
import { type Action, apiQuery, useApi } from './hooks.ts'
import { callApi } from './request.ts'

const ROUND = 'GET /api/evaluators/{name}/queue'
const CONVERSATION = 'GET /api/evaluators/{name}/turns/{turnId}'
const LABEL = 'PUT /api/evaluators/{name}/labels/{turnId}'

export type Round = Answer<typeof ROUND>
export type Conversation = Answer<typeof CONVERSATION>
export type Verdicts = Answer<typeof LABEL>

export function useRound(name: string): UseQueryResult<Round> {
  return useApi(ROUND, { params: { name } }, { gcTime: 0 })
}

export function conversationQuery(name: string, turnId: string): UseQueryOptions<Conversation> {
  return apiQuery(CONVERSATION, { params: { name, turnId } }, { staleTime: 60_000 })
}

/** Null ends the round, and draws no other. */
export function useDrawRound(name: string): Action<BodyOf<'POST /api/evaluators/{name}/queue'> | null, Round> {
  const client = useQueryClient()
  const params = { name }
  return useMutation({
    mutationFn: (body) =>
      body
        ? callApi('POST /api/evaluators/{name}/queue', { params, body })
        : callApi('DELETE /api/evaluators/{name}/queue', { params }),
    onSuccess(round) {
      // A list that is cached would show the new round's verdicts until it had been fetched again.
      client.removeQueries({ queryKey: ['GET /api/evaluators/{name}/scores'] })
      client.setQueryData(apiQuery(ROUND, { params }).queryKey, round)
    },
  })
}

/** A null label takes it back. The round is patched in place, so that the next turn shows with no wait. */
export function useSetLabel(name: string): Action<{ turnId: string; label: BodyOf<typeof LABEL> | null }, Verdicts> {
  const client = useQueryClient()
  const roundKey = apiQuery(ROUND, { params: { name } }).queryKey
  return useMutation({
    mutationFn: ({ turnId, label: body }) =>
      body
        ? callApi(LABEL, { params: { name, turnId }, body })
        : callApi('DELETE /api/evaluators/{name}/labels/{turnId}', { params: { name, turnId } }),
    async onSuccess(verdicts, { turnId }) {
      await client.cancelQueries({ queryKey: roundKey })
      client.setQueryData<Conversation>(
        conversationQuery(name, turnId).queryKey,
        (old) => old && { ...old, ...verdicts },
      )
      client.setQueryData<Round>(
        roundKey,
        (old) => old && { turns: old.turns.map((one) => (one.turnId === turnId ? { turnId, ...verdicts } : one)) },
      )
      client.invalidateQueries({ queryKey: ['GET /api/evaluators/{name}'] })
    },
  })
}
