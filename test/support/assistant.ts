import { afterAll, beforeAll } from 'vitest'
import { chatDraft, chatEvent } from '../../api/contract/chat-events.ts'
import { startModelServer } from './model-server.ts'
import { inTurn } from './script.ts'
import { clientOf, startTestServer } from './server.ts'
import { agentTurn, call, request, say, times } from './traces.ts'

/** A chat's events and drafts, as they stream. */
export async function* streamOf(url: string, chatId: string, headers = {}, after = 0) {
  const response = await fetch(`${url}/api/chats/${chatId}/events?after=${after}`, { headers })
  let rest = ''
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (rest + chunk).split('\n\n')
    rest = blocks.pop()
    for (const data of blocks.flatMap((block) => /^data: (.*)$/m.exec(block)?.[1] ?? []))
      yield chatEvent.or(chatDraft).parse(JSON.parse(data))
  }
}

/** Asks, and gives the run's ending with its events. `onEvent` sees each as it comes. */
export async function askAt(
  url: string,
  question: string,
  { chatId = '', user = '', page = {}, onEvent = undefined } = {},
) {
  const path = chatId ? `/api/chats/${chatId}/questions` : '/api/chats'
  const { status, body } = await clientOf(url, user).request('POST', path, { question, page })
  if (status !== 200) throw new Error(`${status}: ${body.error}`)
  const events = []
  for await (const event of streamOf(
    url,
    body.chatId,
    { 'x-tracehound-user': encodeURIComponent(user) },
    body.afterSeq,
  )) {
    if (event.type !== 'draft') events.push(event)
    await onEvent?.(event, body.chatId)
  }
  return { ...events.at(-1), chatId: body.chatId, events, all: (type) => events.filter((event) => event.type === type) }
}

/** Three turns of the project shop. The first has a loop of 7 calls, and the last takes 226,900 ms. */
export const SHOP = request([
  ...agentTurn([...times(7, () => call('search', { query: 'boots' }, [])), say('None.')], { trace: 1, session: 'a' }),
  ...agentTurn([say('Hello.')], { trace: 2, start: 10_000, session: 'a' }),
  ...agentTurn([say('Late.', { modelMs: 226_900 })], { trace: 3, start: 20_000, session: 'b' }),
])

/** Gives the tests of a file a server with `SHOP` in it, whose model they script. */
export function setUpAssistant(format = 'compatible', assistant = {}) {
  const setUp = {
    model: undefined,
    server: undefined,
    /** Also gives the prompts of the run's steps, and those without tools. */
    async run(replies, { question = 'What happened?', aside = undefined, ...options } = {}) {
      setUp.model.play(inTurn(replies, aside))
      const run = await askAt(setUp.server.url, question, options)
      const requests = setUp.model.requests
      return {
        ...run,
        prompts: requests.filter(({ tools }) => tools.length > 0),
        asides: requests.filter(({ tools }) => tools.length === 0),
      }
    },
    /** For one test. */
    async withSettings(settings, work) {
      setUp.server.configure({ assistant: { ...assistant, ...settings } })
      try {
        return await work()
      } finally {
        setUp.server.configure({ assistant })
      }
    },
  }
  beforeAll(async () => {
    setUp.model = await startModelServer(format, inTurn([{ text: 'Nothing is scripted.' }]))
    setUp.server = await startTestServer({ env: setUp.model.env, config: { assistant } })
    await setUp.server.send(SHOP)
  })
  afterAll(async () => {
    await setUp.server.close()
    await setUp.model.close()
  })
  return setUp
}

export const lastText = (prompt) => prompt.parts.at(-1).text
export const resultsIn = (prompt) => prompt.parts.filter(({ role }) => role === 'result')
