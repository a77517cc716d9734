// The agent behind the address that Tracehound replays cases against: see docs/replay.md.
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { context, propagation } from '@opentelemetry/api'
import { type Message, textMessage } from './model.ts'

/** As Chat Completions has them. */
type Said =
  | { role: 'user' | 'system'; content: string }
  | { role: 'tool'; tool_call_id: string; content: string }
  | { role: 'assistant'; content: string; tool_calls?: { id: string; function: { name: string; arguments: string } }[] }

export interface Replayed {
  case: string
  input: string
  history: Said[]
  /** The prompt to try, in place of the agent's own. */
  prompt?: string
}

export async function serveAgent(
  answer: (replayed: Replayed) => Promise<string>,
): Promise<{ url: string; close(): void }> {
  async function reply(request: IncomingMessage): Promise<string> {
    const replayed = (await json(request)) as Replayed
    // This is what puts the agent's spans into the replay's trace.
    const traced = propagation.extract(context.active(), request.headers)
    return JSON.stringify({ output: await context.with(traced, () => answer(replayed)) })
  }

  const server = createServer((request, response) =>
    reply(request).then(
      (body) => response.writeHead(200, { 'content-type': 'application/json' }).end(body),
      (error: Error) => response.writeHead(500).end(error.message),
    ),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() }
}

export function messageOf(said: Said): Message {
  if (said.role === 'tool')
    return { role: 'tool', parts: [{ type: 'tool_call_response', id: said.tool_call_id, response: said.content }] }
  if (said.role !== 'assistant') return textMessage('user', said.content)
  const calls = (said.tool_calls ?? []).map(({ id, function: { name, arguments: given } }) => ({
    type: 'tool_call' as const,
    id,
    name,
    arguments: JSON.parse(given),
  }))
  return { role: 'assistant', parts: [{ type: 'text', content: said.content }, ...calls] }
}
