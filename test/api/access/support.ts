import { pino } from 'pino'
import { nameOf } from '../../../api/access/guard.ts'
import { parseConfig } from '../../../cli/config.ts'
import { wire } from '../../../cli/wiring.ts'
import { pathOf } from '../../support/process.ts'
import { openTestStores } from '../../support/store.ts'

export const webRoot = pathOf('web')

/** The whole app, listening nowhere. */
export const wireInMemory = async (config = {}) =>
  wire({ stores: await openTestStores(), config: parseConfig(config), log: pino({ level: 'silent' }), webRoot })

/** From the router, so that none can be forgotten. */
export const routesOf = (app): string[] =>
  [...new Set<string>(app.routes.map(nameOf))].filter((route) => !['ALL /*', 'ALL /api/*'].includes(route))

export function requestFor(route: string, params = {}): [method: string, path: string] {
  const [method, pattern] = route.split(' ')
  const path = pattern.replace(/\{(\w+)\}/g, (_, name) => params[name] ?? 'abc').replace('*', 'abc')
  return [method === 'ALL' ? 'POST' : method, path]
}

export const bearer = (key?: string) => (key ? { authorization: `Bearer ${key}` } : {})

/** Talks to a server with a key. */
export function holderOf(url: string, key?: string, extra = {}) {
  async function send(method: string, path: string, body?: object) {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
    const init = { method, headers: { ...headers, ...bearer(key), ...extra }, body: body && JSON.stringify(body) }
    const response = await fetch(url + path, init)
    const text = await response.text()
    return { status: response.status, text, body: /^[{[].*$/.test(text) ? JSON.parse(text) : undefined }
  }
  return {
    key,
    send,
    get: async (path: string) => (await send('GET', path)).body,
    sql: (sql: string) => send('POST', '/api/sql', { sql }),
    tool: (name: string, given: object) =>
      send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: given } }),
    /** Gives the ending of the answer, and all that was streamed. */
    async ask(question: string, chatId?: string) {
      const { body } = await send('POST', chatId ? `/api/chats/${chatId}/questions` : '/api/chats', { question })
      const { text } = await send('GET', `/api/chats/${body.chatId}/events?after=${body.afterSeq}`)
      const events = [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data))
      const { traceId } = events.find(({ type }) => type === 'started')
      return { chatId: body.chatId, traceId, ended: events.at(-1), text, events }
    },
    async make(name: string, role: string, project?: string) {
      return holderOf(url, (await send('POST', '/api/keys', { name, role, project })).body.key)
    },
  }
}
