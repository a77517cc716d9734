import { Hono } from 'hono'
import { streamSSE } from 'hono/streaming'
import { z } from 'zod'
import { type Assistant, AssistantRefusal, MAX_RUNNING } from '../agent/assistant/assistant.ts'
import type { Chat } from '../agent/assistant/chats.ts'
import { ownTurnsIn } from '../agent/assistant/own-turns.ts'
import type { AgentEvent } from '../agent/harness/events.ts'
import { rerun } from '../agent/harness/rerun.ts'
import { ToolError } from '../agent/harness/tool.ts'
import { OWN_PROJECT } from '../agent/own-project.ts'
import { HOW_TO_SET } from '../agent/providers/models.ts'
import { noModel } from '../agent/refusal.ts'
import { HELPFUL, type Label } from '../store/labels.ts'
import { chatEvent } from './contract/chat-events.ts'
import type { CHAT_ENDPOINTS } from './contract/chats.ts'
import type { Handlers } from './endpoint.ts'
import { parse, RequestError } from './errors.ts'
import type { Services } from './services.ts'
import type { Answer } from './types.ts'
import { userOf } from './user.ts'

const MAX_LISTED = 200
/** Drafts come with every token, and a reader needs far fewer. */
const DRAFT_MS = 50
/** Proxies close a stream that has been silent for long, as one is while it waits for approval. */
const HEARTBEAT_MS = 20_000

/** Another user's chat is as absent as one that never was. */
function own(assistant: Assistant, user: string, chatId: string): Chat {
  const chat = assistant.find(user, chatId.toLowerCase())
  if (!chat) throw new RequestError(404, 'no such chat', 'It may have been deleted, or be that of another user.')
  return chat
}

export function chatHandlers({ assistant, models, toolkit, telemetry }: Services): Handlers<typeof CHAT_ENDPOINTS> {
  const describe = (chat: Chat): Answer<'POST /api/chats/{chatId}/cancel'> => {
    const { chatId, title, updatedAt } = chat
    return { chatId, title, updatedAt, running: assistant.isRunning(chat) }
  }
  const list = (user: string): Answer<'GET /api/chats'> => ({
    chats: assistant.list(user).slice(0, MAX_LISTED).map(describe),
  })
  const turnIdsIn = (events: readonly AgentEvent[]): string[] => ownTurnsIn(events).map(({ turnId }) => turnId)
  const thumbsOn = async (turnIds: string[], user: string): Promise<Label[]> =>
    (await telemetry.labels.ofTurns(turnIds)).filter(({ name, author }) => name === HELPFUL && author === user)

  /** The chat's log tells whose answer a turn is, so its trace need not have arrived. */
  async function changeThumb(
    user: string,
    params: Record<'chatId' | 'turnId', string>,
    verdict: Pick<Label, 'good' | 'note'> | null,
  ): Promise<{ labels: Label[] }> {
    const turnIds = turnIdsIn((await assistant.logOf(own(assistant, user, params.chatId))).events)
    const key = { turnId: params.turnId.toLowerCase(), name: HELPFUL, author: user }
    if (!turnIds.includes(key.turnId))
      throw new RequestError(404, 'no such answer', 'Give the traceId of an answer of this chat that has ended.')
    await (verdict ? telemetry.labels.set({ ...key, ...verdict, project: OWN_PROJECT }) : telemetry.labels.remove(key))
    return { labels: await thumbsOn(turnIds, user) }
  }

  function explain(error: unknown): never {
    if (!(error instanceof AssistantRefusal)) throw error
    if (error.reason === 'running')
      throw new RequestError(409, 'this chat is still answering', 'Wait for the answer, or cancel it.')
    if (error.reason === 'busy')
      throw new RequestError(429, `${MAX_RUNNING} answers are running already`, 'Try again in a moment.')
    if (error.reason === 'stopping') throw new RequestError(503, 'the server is stopping', 'Ask again once it is back.')
    throw noModel(models)
  }

  return {
    'GET /api/assistant': async () => ({ ...models.status(), howToSet: HOW_TO_SET }),
    'GET /api/chats': async ({ user }) => list(user),
    'POST /api/chats': ({ user, body }) => assistant.ask(user, undefined, body.question, body.page).catch(explain),
    async 'GET /api/chats/{chatId}'({ user, params }) {
      const chat = own(assistant, user, params.chatId)
      const { events } = await assistant.logOf(chat)
      const labels = await thumbsOn(turnIdsIn(events), user)
      return { chat: describe(chat), events: events.map((event) => chatEvent.parse(event)), labels }
    },
    async 'DELETE /api/chats/{chatId}'({ user, params }) {
      await assistant.remove(own(assistant, user, params.chatId))
      return list(user)
    },
    'POST /api/chats/{chatId}/questions': async ({ user, params, body }) =>
      assistant.ask(user, own(assistant, user, params.chatId), body.question, body.page).catch(explain),
    async 'POST /api/chats/{chatId}/cancel'({ user, params }) {
      const chat = own(assistant, user, params.chatId)
      await assistant.cancel(chat)
      return describe(chat)
    },
    async 'PUT /api/chats/{chatId}/approvals/{callId}'({ user, params, body }) {
      if (assistant.decide(own(assistant, user, params.chatId), params.callId, body.approved)) return body
      throw new RequestError(409, 'nothing waits for this approval', 'It was decided already, or the answer has ended.')
    },
    async 'POST /api/chats/{chatId}/reruns/{callId}'({ user, params, signal }) {
      const log = await assistant.logOf(own(assistant, user, params.chatId))
      const result = await rerun(log, params.callId, [...toolkit.always, ...toolkit.onDemand], signal).catch(
        (error) => {
          throw error instanceof ToolError ? new RequestError(400, error.message, error.hint) : error
        },
      )
      if (!result)
        throw new RequestError(
          404,
          'no such call',
          'Only a call that has ended, of a tool that only reads, can be run again.',
        )
      return result
    },
    'PUT /api/chats/{chatId}/labels/{turnId}': ({ user, params, body }) =>
      changeThumb(user, params, { good: body.good, note: body.note || null }),
    'DELETE /api/chats/{chatId}/labels/{turnId}': ({ user, params }) => changeThumb(user, params, null),
  }
}

/** A chat's events as they happen. An event's id is its seq, so a reader that was cut off resumes where it was. */
export function chatStream({ assistant }: Services): Hono {
  return new Hono().get('/api/chats/:chatId/events', async (c) => {
    const given = c.req.header('last-event-id') ?? c.req.query('after') ?? 0
    const afterSeq = parse(
      z.coerce.number().int().min(0),
      given,
      'Give `after` the seq of the last event that you have.',
    )
    const log = await assistant.logOf(own(assistant, userOf(c), c.req.param('chatId')))
    c.header('x-accel-buffering', 'no')
    return streamSSE(c, async (stream) => {
      const gone = new AbortController()
      stream.onAbort(() => gone.abort())
      const heartbeat = setInterval(() => stream.write(':\n\n'), HEARTBEAT_MS)
      try {
        for await (const event of log.follow(afterSeq, gone.signal)) {
          if (event.type === 'draft')
            await stream.writeSSE({ data: JSON.stringify(event) }).then(() => stream.sleep(DRAFT_MS))
          else await stream.writeSSE({ id: String(event.seq), data: JSON.stringify(chatEvent.parse(event)) })
        }
      } finally {
        clearInterval(heartbeat)
      }
    })
  })
}
