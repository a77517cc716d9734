import { DIALECTS } from './dialects.ts'
import type { Server } from './processes.ts'
import { BATCH_SPANS, type PlainSpan, requestOf } from './traffic.ts'

/** In batches; a span a request; or a span a request, each scanned before the next is sent. */
export const PACES = ['in batches', 'span by span', 'scanned span by span'] as const
export type Pace = (typeof PACES)[number]

let turns = 0

/** Model calls that each ask for another tool call, and then the root. */
function longTurn(length: number): PlainSpan[] {
  const { agent, model, tool } = DIALECTS.json
  const traceId = (++turns).toString(16).padStart(32, '0')
  const began = Date.now() - length * 10
  const idOf = (number: number): string => (number + 1).toString(16).padStart(16, '0')
  const spans = Array.from({ length }, (_, number): PlainSpan => {
    const step = number >> 1
    const call = { id: `call_${step}`, tool: 'read_page', arguments: `{"page":${step}}`, result: `Page ${step}` }
    const asking = { model: 'gpt-4o', input: [], output: { role: 'assistant' as const, call } }
    return {
      traceId,
      spanId: idOf(number),
      parentSpanId: idOf(length),
      name: number % 2 ? 'execute_tool' : 'chat',
      startMs: began + number * 10,
      endMs: began + number * 10 + 9,
      error: undefined,
      attributes: number % 2 ? tool(call) : model({ ...asking, tokens: [500, 20] }),
    }
  })
  const root = { traceId, spanId: idOf(length), parentSpanId: '', name: 'invoke_agent', error: undefined }
  return [...spans, { ...root, startMs: began, endMs: Date.now(), attributes: agent('research', traceId, 'user-1') }]
}

/** The server's processor time for one turn of so many spans, in seconds. */
export async function costOfTurn(server: Server, length: number, pace: Pace): Promise<number> {
  const spans = longTurn(length)
  const size = pace === 'in batches' ? BATCH_SPANS : 1
  const before = server.cpuSeconds()
  for (let at = 0; at < spans.length; at += size) {
    const body = JSON.stringify(requestOf(spans.slice(at, at + size), String))
    const headers = { 'content-type': 'application/json' }
    const response = await fetch(`${server.url}/v1/traces`, { method: 'POST', headers, body })
    if (!response.ok) throw new Error(`A span was refused: ${await response.text()}`)
    if (pace === 'scanned span by span') await server.settle()
  }
  await server.settle()
  return server.cpuSeconds() - before
}
