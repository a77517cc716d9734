import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import type { Draft, Message, Prompt, Reply } from '../../../agent/harness/provider.ts'
import { type Endpoint, type Format, VARIABLES } from '../../../agent/providers/adapter.ts'
import { connect, type Patience } from '../../../agent/providers/connect.ts'
import { DUMMY_KEY, type ModelServer, startModelServer } from '../../support/model-server.ts'
import type { RawReply } from '../../support/wire/format.ts'

export const SQL_TOOL = {
  name: 'run_sql',
  description: 'Runs a query.',
  parameters: {
    type: 'object',
    properties: { sql: { type: 'string' }, limit: { type: 'integer' } },
    required: ['sql'],
  },
}
export const QUESTION: Message = { role: 'user', text: 'How many turns?' }
export const NEVER = new Promise(() => {})

export const promptWith = (changes: Partial<Prompt> = {}): Prompt => ({
  system: 'Be brief.',
  messages: [QUESTION],
  tools: [SQL_TOOL],
  maxOutputTokens: 1000,
  ...changes,
})

/** The history after a reply, as the harness would extend it. */
export function extended(messages: Message[], { text, calls, native }: Reply): Message[] {
  return [
    ...messages,
    // It has been through the log.
    JSON.parse(JSON.stringify({ role: 'assistant', text, calls, native })),
    ...calls.map(({ id, tool }) => ({ role: 'tool', callId: id, tool, text: '{"rows":[[3]]}', failed: false })),
    { role: 'user', from: 'harness', text: 'Go on.' },
  ]
}

interface Setup extends Partial<Endpoint> {
  patience?: Partial<Patience>
}

/** One server for a group of tests, each of which fails if it broke a rule of the format. */
export function sharedModel(format: Format) {
  let server: ModelServer
  beforeAll(async () => {
    server = await startModelServer(format)
  })
  afterEach(() => expect(server.breaches.splice(0)).toEqual([]))
  afterAll(() => server.close())

  function open({ patience, ...endpoint }: Setup = {}) {
    const baseUrl = server.env[VARIABLES[format].url]
    const provider = connect(
      { format, model: 'scripted', baseUrl, key: DUMMY_KEY, ...endpoint },
      { firstWaitMs: 1, ...patience },
    )
    return async (changes: Partial<Prompt> = {}, signal = new AbortController().signal, seen = (_: Draft) => {}) => {
      const drafts: Draft[] = []
      const onDraft = (draft: Draft) => {
        drafts.push(draft)
        seen(draft)
      }
      return { ...(await provider.respond(promptWith(changes), { signal, onDraft })), drafts }
    }
  }

  /** The last goes on for ever. */
  function play(...replies: RawReply[]) {
    server.play(() => replies[Math.min(server.requests.length, replies.length) - 1])
  }

  return {
    open,
    play,
    ask(...replies: RawReply[]) {
      play(...replies)
      return open()()
    },
    get server() {
      return server
    },
    get bodies() {
      return server.requests.map(({ body }) => JSON.parse(JSON.stringify(body)))
    },
  }
}
