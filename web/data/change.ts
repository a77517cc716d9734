import { type UseMutationResult, useMutation, useQueryClient } from '@tanstack/react-query'

export type Action<Input, Output = unknown> = UseMutationResult<Output, Error, Input>

/** A mark or a setting shows on most screens, so all is fetched again. It is pending until the page has caught up. */
export function useChange<Input>(send: (input: Input) => Promise<unknown>): Action<Input> {
  const client = useQueryClient()
  return useMutation({ mutationFn: send, onSuccess: () => client.invalidateQueries() })
}
