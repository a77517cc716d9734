import { vi } from 'vitest'
import { finish, use } from './script.ts'

/** A case about an order, whose recording has one look-up. It passes if the answer says "shipped". */
export const orderCase = (id: string, rest = {}) => ({
  id,
  input: `Where is my order ${id}?`,
  system: 'You answer questions about orders.',
  expect: [{ type: 'text', contains: 'shipped' }],
  tools: [{ name: 'get_order' }],
  recorded: [{ role: 'tool', tool: 'get_order', arguments: { id }, result: { state: 'shipped' } }],
  ...rest,
})

export const orderOf = ({ parts }) => /order (\S+)\?/.exec(parts.findLast(({ role }) => role === 'user').text)[1]

/**
 * Answers for `orderCase`, as the id says: `good-1` passes and `bad-1` fails under any prompt, `fix-1` passes only under
 * one that says "carefully", and `break-1`, `diverge-1` and `error-1` go wrong only under that one.
 */
export function orderModel(request) {
  if (request.tools.includes('finish')) return finish('It names the state.', { verdict: 'pass' })
  const id = orderOf(request)
  const [kind] = id.split('-')
  const isCareful = request.system.includes('carefully')
  if (request.parts.at(-1).role === 'result') return { text: 'It has shipped.' }
  if (kind === 'bad' || kind === (isCareful ? 'break' : 'fix')) return { text: 'I cannot tell.' }
  if (kind === 'error' && isCareful) return { status: 403 }
  return use('get_order', { id: kind === 'diverge' && isCareful ? 'another' : id })
}

export const CAREFUL = 'You answer questions about orders carefully.'
export const idsOf = (kind: string, count: number) => Array.from({ length: count }, (_, at) => `${kind}-${at + 1}`)

export async function importCases({ url }, dataset: string, cases: (string | object)[]) {
  const body = cases.map((one) => JSON.stringify(typeof one === 'string' ? orderCase(one) : one)).join('\n')
  const headers = { 'content-type': 'application/x-ndjson' }
  const response = await fetch(`${url}/api/datasets/${dataset}/import`, { method: 'POST', headers, body })
  if (!response.ok) throw new Error(await response.text())
}

export async function startExperiment(server, design): Promise<string> {
  const { status, body } = await server.request('POST', '/api/experiments', design)
  if (status !== 200) throw new Error(`${body.error}\n${body.hint}`)
  return body.experimentId
}

/** Once it no longer runs. */
export async function resultsOf(server, experimentId: string) {
  const path = `/api/experiments/${experimentId}`
  await vi.waitUntil(async () => (await server.get(path)).state !== 'running', { timeout: 50_000, interval: 40 })
  return server.get(`${path}/results`)
}
