import { vi } from 'vitest'
import { finish } from '../support/script.ts'
import { agentTurn, request, say } from '../support/traces.ts'

export const RUBRIC = 'It fails if the answer is rude.'

/** What a model was given as data. */
export const dataOf = ({ parts }) => JSON.parse(/<data>\n(.*)\n<\/data>/s.exec(parts.map(({ text }) => text).join())[1])

/** Turns 1 to `count`, two to a session. Of every four, one is rude and one is sarcastic. */
export function traffic(count, { from = 1, project = 'shop', ...options } = {}) {
  const turns = Array.from({ length: count }, (_, index) => from + index).flatMap((trace) =>
    agentTurn([say(answerOf(trace))], {
      trace,
      start: trace * 600_000,
      session: `s${Math.ceil(trace / 2)}`,
      question: `Where is order ${trace}?`,
      ...options,
    }),
  )
  return request(turns, { 'service.name': project })
}

export const answerOf = (trace) =>
  ['Go away.', 'It ships today.', 'Oh, what a clever question.', 'It is here.'][trace % 4]
export const numberOf = (turnId) => Number.parseInt(turnId, 16)
/** As people see it. */
export const isPolite = (turnId) => numberOf(turnId) % 2 === 1

/** A judge that misses sarcasm unless its rubric names it. */
export function judging(seen) {
  const { rubric, to_judge } = dataOf(seen)
  const text = JSON.stringify(to_judge)
  const fails = text.includes('Go away') || (rubric.includes('sarcas') && text.includes('clever'))
  return finish(fails ? 'The tone is hostile.' : 'The tone is civil.', { verdict: fails ? 'fail' : 'pass' })
}

/** Begins a task, and gives it once it has ended. */
export async function runTask(server, path, body?) {
  const begun = await server.request('POST', path, body)
  if (begun.status !== 200) throw new Error(begun.body.error)
  const read = () => server.get(`/api/tasks/${begun.body.taskId}`)
  await vi.waitUntil(async () => (await read()).state !== 'running', { timeout: 50_000, interval: 150 })
  return read()
}
