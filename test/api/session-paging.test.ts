import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { SESSION_SORTS } from '../../store/sessions.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, span, times } from '../support/traces.ts'

let server
beforeAll(async () => {
  server = await startTestServer()
})
afterAll(() => server.close())

// Few values, so that ties are common, as are later turns of a session that is listed already.
const turn = fc.record({
  session: fc.constantFrom(...'abcdefghijk会'),
  start: fc.constantFrom(0, 0.001, 1000, 2000),
  kind: fc.constantFrom('plain', 'slow', 'looping', 'unpriced', 'untimed'),
})

let lastTrace = 0
function spansOf({ session, start, kind }) {
  const trace = ++lastTrace
  if (kind === 'untimed') {
    const attributes = { 'gen_ai.operation.name': 'chat', 'gen_ai.conversation.id': session }
    return [span({ trace, id: 1, start, end: -1, attributes })]
  }
  const calls = times(kind === 'looping' ? 5 : 0, () => call('search', {}, '[]'))
  const modelAttributes = kind === 'unpriced' ? { 'gen_ai.request.model': 'house-model' } : {}
  const answer = say('Done.', { modelMs: kind === 'slow' ? 700.1 : 100 })
  return agentTurn([...calls, answer], { trace, start, session, modelAttributes })
}

test('under every sort, the pages give each session once, forward and back, while turns arrive', async () => {
  const property = fc.asyncProperty(
    fc.array(turn, { minLength: 8, maxLength: 20 }),
    fc.infiniteStream(fc.array(turn, { minLength: 1, maxLength: 4 })),
    fc.integer({ min: 2, max: 4 }),
    async (turns, arrivals, limit) => {
      const project = `project-${lastTrace}`
      const send = (some) => server.send(request(some.flatMap(spansOf), { 'service.name': project }))
      const read = (query) => server.get(`/api/sessions?${new URLSearchParams({ project, limit, ...query })}`)
      const idsOf = (page) => page.sessions.map((session) => session.sessionId)
      await send(turns)

      const walks = await Promise.all(
        SESSION_SORTS.map(async (sort) => ({
          sort,
          whole: await read({ sort, limit: 200 }),
          pages: [await read({ sort })],
        })),
      )
      while (walks.some(({ pages }) => pages.at(-1).next)) {
        await send(arrivals.next().value)
        for (const { sort, pages } of walks) pages.push(await read({ sort, cursor: pages.at(-1).next }))
      }
      for (const { sort, whole, pages } of walks) {
        expect(idsOf(whole).sort()).toEqual([...new Set(turns.map(({ session }) => session))].sort())
        expect(pages.flatMap(idsOf)).toEqual(idsOf(whole))
        expect(pages.map((page) => page.preceding)).toEqual(pages.map((_, index) => index * limit))
        expect(pages[0].previous).toBeNull()
        for (const [index, page] of pages.slice(1).entries()) {
          expect(await read({ sort, cursor: page.previous })).toMatchObject({
            sessions: pages[index].sessions.map(({ sessionId }) => ({ sessionId })),
            preceding: index * limit,
          })
        }
      }
    },
  )
  await fc.assert(property, { numRuns: 4, endOnFailure: true })
}, 120_000)
