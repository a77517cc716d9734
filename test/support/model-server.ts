import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { setImmediate as nextTick } from 'node:timers/promises'
import type { Script, SeenRequest } from './script.ts'
import { chatCompletions } from './wire/chat-completions.ts'
import { Breach, demand, type RawReply } from './wire/format.ts'
import { messages } from './wire/messages.ts'
import { responses } from './wire/responses.ts'

const FORMATS = { anthropic: messages, openai: responses, compatible: chatCompletions }

export const DUMMY_KEY = 'dummy-7Qx2Lm9Vt4Rk8Zp1'

/** A scripted model on a free loopback port, which holds each request to the rules of its wire format. */
export async function startModelServer(name: keyof typeof FORMATS, script: Script = () => ({ text: 'Hello.' })) {
  const format = FORMATS[name]()
  const requests: SeenRequest[] = []
  const headers: Record<string, unknown>[] = []
  const breaches: string[] = []

  function refuse(response: ServerResponse, status: number, body: object | string, given?: Record<string, string>) {
    // So that no test waits for a backoff.
    const usual = status === 429 || status >= 500 ? { 'retry-after': '0' } : {}
    response.writeHead(status, { 'content-type': 'application/json', ...(given ?? usual) })
    response.end(typeof body === 'string' ? body : JSON.stringify(body))
  }

  async function stream(response: ServerResponse, reply: RawReply, body) {
    const usual = format.events(reply, body)
    const events = typeof reply.events === 'function' ? reply.events(usual) : (reply.events ?? usual)
    const gone = new Promise((resolve) => response.once('close', resolve))
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    // Half-way through what the model writes, and so before the events that end a reply.
    const content = usual.filter(format.isContent)
    const halfWay = usual.indexOf(content[Math.ceil(content.length / 2)] ?? usual[1])
    for (const [index, event] of events.entries()) {
      if (index === halfWay) {
        await Promise.race([reply.until, gone])
        if (reply.breaks) return response.destroy()
      }
      if (response.destroyed) return
      const type = format.namesEvents ? `event: ${(event as { type: string }).type}\n` : ''
      response.write(typeof event === 'string' ? event : `${type}data: ${JSON.stringify(event)}\n\n`)
      await nextTick()
    }
    response.end(format.namesEvents ? '' : 'data: [DONE]\n\n')
  }

  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => undefined)
    if (sent === undefined) return
    headers.push(request.headers)
    if (request.method !== 'POST' || request.url !== format.path) return refuse(response, 404, '404 page not found')
    const key = format.keyOf(request.headers)
    if (key !== DUMMY_KEY && (key || name !== 'compatible'))
      return refuse(response, 401, format.error(401, `Incorrect API key provided: ${key}.`))
    try {
      const body = JSON.parse(sent, (_, value) => {
        demand(typeof value !== 'string' || value.isWellFormed(), 'the body is not valid JSON: lone surrogate')
        return value
      })
      demand(body.model && body.stream === true, 'a model and stream: true are required')
      const seen = { ...format.read(body, request.headers), body }
      requests.push(seen)
      const reply: RawReply = await script(seen)
      if (!reply.status) return await stream(response, reply, body)
      const status = reply.status === 'overflow' ? 400 : reply.status
      refuse(response, status, reply.body ?? format.error(reply.status), reply.headers)
    } catch (error) {
      // A script that throws, as a failed expectation in it does, must fail the test too.
      breaches.push(error instanceof Breach ? error.message : error.stack)
      if (response.headersSent) response.destroy()
      else refuse(response, 400, format.error(400, error.message))
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  return {
    url,
    env: format.env(url, DUMMY_KEY),
    /** Since the last `play`. */
    requests,
    /** Of every request since the last `play`, also of those that were refused. */
    headers,
    /** The rules that were broken. A test that breaks one on purpose takes it out. */
    breaches,
    play(next: Script) {
      script = next
      requests.length = 0
      headers.length = 0
    },
    async close() {
      server.close()
      server.closeAllConnections()
      await once(server, 'close')
      if (breaches.length > 0)
        throw new Error(`Requests broke the rules of the ${name} format:\n${breaches.join('\n')}`)
    },
  }
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>
