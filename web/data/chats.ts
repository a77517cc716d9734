import { type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useMemo, useState } from 'react'
import type { Answer, BodyOf, ChatDraft, ChatEvent } from '../../api/types.ts'
import { type Action, apiQuery, LIVE_MS, SETTLED_MS, useApi } from './hooks.ts'
import { callApi, RequestFailure } from './request.ts'

export type AssistantStatus = Answer<'GET /api/assistant'>
export type ChatSummary = Answer<'GET /api/chats'>['chats'][number]
export type Label = Answer<'GET /api/chats/{chatId}'>['labels'][number]
export type Memory = Answer<'GET /api/memory'>
export type PageContext = NonNullable<BodyOf<'POST /api/chats'>['page']>

export interface LiveChat {
  query: UseQueryResult<Answer<'GET /api/chats/{chatId}'>>
  events: ChatEvent[]
  draft: ChatDraft | null
  isRunning: boolean
  /** The stream has dropped, and is being tried again. */
  isCutOff: boolean
  isGone: boolean
}

const CHAT = 'GET /api/chats/{chatId}'

/** Polled, since a server that is started again may have a model. */
export function useAssistant(): UseQueryResult<AssistantStatus> {
  return useApi(
    'GET /api/assistant',
    {},
    { refetchInterval: ({ state }) => (state.data?.models.chat ? SETTLED_MS : LIVE_MS) },
  )
}

/** What is stored, and then what the stream adds. Give its component the chat's id as a key. */
export function useChat(chatId: string | null): LiveChat {
  const client = useQueryClient()
  const query = useApi(CHAT, { params: { chatId: chatId ?? '' } }, { enabled: chatId !== null })
  const [streamed, setStreamed] = useState<ChatEvent[]>([])
  const [draft, setDraft] = useState<ChatDraft | null>(null)
  const [isCutOff, setCutOff] = useState(false)
  const stored = query.data?.events
  const events = useMemo(() => {
    const lastStored = stored?.at(-1)?.seq ?? 0
    return [...(stored ?? []), ...streamed.filter(({ seq }) => seq > lastStored)]
  }, [stored, streamed])
  const isGone = query.error instanceof RequestFailure && query.error.status === 404
  const isRunning = !isGone && (events.at(-1)?.type ?? 'ended') !== 'ended'

  const lastSeq = useEffectEvent(() => events.at(-1)?.seq ?? 0)
  const reload = useEffectEvent(() => query.refetch())
  const receive = useEffectEvent((event: ChatEvent | ChatDraft) => {
    setDraft(event.type === 'draft' ? event : null)
    if (event.type === 'draft') return
    setStreamed((all) => (event.seq > (all.at(-1)?.seq ?? 0) ? [...all, event] : all))
  })

  // Another tab may ask in this chat. The list tells of that, and is far smaller than the events.
  const list = useApi('GET /api/chats', {}, { enabled: query.isSuccess && !isRunning, refetchInterval: LIVE_MS })
  const listed = list.data?.chats.find((chat) => chat.chatId === query.data?.chat.chatId)
  const isBehind = !isRunning && listed && query.data && listed.updatedAt > query.data.chat.updatedAt
  const behindAt = isBehind ? list.dataUpdatedAt : undefined
  useEffect(() => {
    if (behindAt !== undefined) reload()
  }, [behindAt])

  useEffect(() => {
    if (!isRunning || chatId === null) return
    let source: EventSource
    let retry: ReturnType<typeof setTimeout> | undefined
    function connect(id: string): void {
      let hasEnded = false
      source = new EventSource(`/api/chats/${encodeURIComponent(id)}/events?after=${lastSeq()}`)
      source.onopen = () => setCutOff(false)
      source.onmessage = ({ data }) => {
        const event: ChatEvent | ChatDraft = JSON.parse(data)
        hasEnded = event.type === 'ended'
        receive(event)
      }
      // The browser would try again by itself, but gives up for good on a proxy's error.
      source.onerror = () => {
        source.close()
        setCutOff(!hasEnded)
        if (!hasEnded) reload()
        retry = setTimeout(() => connect(id), LIVE_MS / 2)
      }
    }
    connect(chatId)
    return () => {
      source.close()
      clearTimeout(retry)
      setCutOff(false)
      setDraft(null)
    }
  }, [chatId, isRunning])

  // An approved change shows on the page once its tool is done.
  const lastChange = events.findLast((event, index) => event.type === 'tool_done' && isApproval(events[index - 1]))?.seq
  const isNews = useEffectEvent((seq: number) => streamed.length > 0 && seq >= (streamed[0]?.seq ?? 0))
  useEffect(() => {
    if (lastChange !== undefined && isNews(lastChange)) client.invalidateQueries()
  }, [lastChange, client])

  return { query, events, draft, isRunning, isCutOff, isGone }
}

function isApproval(event: ChatEvent | undefined): boolean {
  return event?.type === 'approval_given' && event.approved
}

/** Gives the chat's id. It is pending until the question can be shown. */
export function useAsk(chatId: string | null): Action<BodyOf<'POST /api/chats'>, string> {
  const client = useQueryClient()
  return useMutation({
    async mutationFn(body) {
      const asked = await (chatId === null
        ? callApi('POST /api/chats', { body })
        : callApi('POST /api/chats/{chatId}/questions', { params: { chatId }, body }))
      const chat = apiQuery(CHAT, { params: { chatId: asked.chatId } })
      await client.cancelQueries(chat)
      await client.prefetchQuery(chat)
      return asked.chatId
    },
    // The model may be gone, or another tab may have asked in this chat.
    onError: () => {
      for (const route of ['GET /api/assistant', CHAT]) client.invalidateQueries({ queryKey: [route] })
    },
  })
}

export function useStop(): Action<string> {
  return useMutation({ mutationFn: (chatId) => callApi('POST /api/chats/{chatId}/cancel', { params: { chatId } }) })
}

export function useDecide(chatId: string, callId: string): Action<boolean> {
  return useMutation({
    mutationFn: (approved) =>
      callApi('PUT /api/chats/{chatId}/approvals/{callId}', { params: { chatId, callId }, body: { approved } }),
  })
}

/** Null takes the thumb back. */
export function useVerdict(
  chatId: string,
  turnId: string,
): Action<BodyOf<'PUT /api/chats/{chatId}/labels/{turnId}'> | null> {
  const client = useQueryClient()
  const params = { chatId, turnId }
  return useMutation({
    // Presses reach the server in the order in which they were made.
    scope: { id: `labels ${chatId}` },
    mutationFn: (body) =>
      body
        ? callApi('PUT /api/chats/{chatId}/labels/{turnId}', { params, body })
        : callApi('DELETE /api/chats/{chatId}/labels/{turnId}', { params }),
    onSuccess({ labels }) {
      const { queryKey } = apiQuery(CHAT, { params: { chatId } })
      client.setQueryData<Answer<typeof CHAT>>(queryKey, (chat) => chat && { ...chat, labels })
      // A read that was under way may be from before the change.
      if (client.isFetching({ queryKey }) > 0) client.invalidateQueries({ queryKey })
      client.invalidateQueries({ queryKey: ['GET /api/turns/{traceId}', { params: { traceId: turnId } }] })
    },
  })
}

export function useChats(): UseQueryResult<Answer<'GET /api/chats'>> {
  return useApi('GET /api/chats', {}, { refetchInterval: LIVE_MS })
}

export function useDeleteChat(onDeleted: (chatId: string) => void): Action<string> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: (chatId) => callApi('DELETE /api/chats/{chatId}', { params: { chatId } }),
    async onSuccess(list, chatId) {
      onDeleted(chatId)
      await client.cancelQueries({ queryKey: ['GET /api/chats'] })
      client.setQueryData(['GET /api/chats', {}], list)
      client.removeQueries({ queryKey: [CHAT, { params: { chatId } }] })
    },
  })
}

export function useMemory(): UseQueryResult<Memory> {
  return useApi('GET /api/memory', {}, { refetchInterval: LIVE_MS })
}

export function useSaveMemory(): Action<BodyOf<'PUT /api/memory'>, Memory> {
  const client = useQueryClient()
  return useMutation({
    mutationFn: (body) => callApi('PUT /api/memory', { body }),
    async onSuccess(memory) {
      await client.cancelQueries({ queryKey: ['GET /api/memory'] })
      client.setQueryData(['GET /api/memory', {}], memory)
    },
  })
}
