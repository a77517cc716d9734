import { useRouter } from '@tanstack/react-router'
import { useEffect, useRef, useState } from 'react'
import { askModelForFilter, type ModelReading, type PlainFilter, type Reading } from '../data/sessions.ts'
import { changesFor, requestFor } from './plain.ts'
import { useChangeSessionsSearch, useSessionsSearch } from './search.ts'

/** What is left to say once plain words have become the filter. It is not in the address, so nothing brings it back. */
export interface Outcome extends Omit<ModelReading, 'filter'> {
  isAsking: boolean
}

export interface PlainFiltering {
  outcome: Outcome | undefined
  apply(text: string, reading: Reading, options: { replace: boolean }): Promise<void>
  /** Some unread words have been dealt with by this filter. */
  resolve(words: string[], filter: PlainFilter): void
  dismiss(): void
}

/** Runs when the person goes Back or Forward. */
export function useOnReturn(run: () => void): void {
  const { history } = useRouter()
  useEffect(() => history.subscribe(({ action }) => action.type !== 'PUSH' && action.type !== 'REPLACE' && run()))
}

export function usePlainFiltering(): PlainFiltering {
  const { history } = useRouter()
  const { project } = useSessionsSearch()
  const change = useChangeSessionsSearch()
  const [outcome, setOutcome] = useState<Outcome>()
  const asking = useRef<AbortController>(undefined)

  function dismiss(): void {
    asking.current?.abort()
    asking.current = undefined
    setOutcome(undefined)
  }
  useOnReturn(dismiss)
  useEffect(() => () => asking.current?.abort(), [])

  async function apply(
    text: string,
    { filter, unread, modelCanHelp }: Reading,
    options: { replace: boolean },
  ): Promise<void> {
    dismiss()
    const byCode = { unread, added: [], note: null, isAsking: false }
    const call = new AbortController()
    asking.current = call
    setOutcome({ ...byCode, isAsking: modelCanHelp })
    await change({ q: undefined, ...changesFor(filter) }, options)
    if (!modelCanHelp) return

    // Once the person has changed the filter, the model's answer is to a question that is gone.
    const stopWatching = history.subscribe(() => call.abort())
    const answer = await askModelForFilter(requestFor(text, project), call.signal).catch((error: Error) => ({
      ...byCode,
      filter,
      note: call.signal.aborted ? null : `The model could not be asked: ${error.message}`,
    }))
    stopWatching()
    if (asking.current !== call) return
    setOutcome({ ...answer, isAsking: false })
    if (answer.added.length > 0) await change(changesFor(answer.filter), { replace: true })
  }

  function resolve(words: string[], filter: PlainFilter): void {
    asking.current?.abort()
    asking.current = undefined
    setOutcome(
      (old) => old && { ...old, isAsking: false, unread: old.unread.filter((one) => !words.includes(one.words)) },
    )
    change(changesFor(filter))
  }

  return { outcome, apply, resolve, dismiss }
}
