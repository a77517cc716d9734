import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LIMITS } from '../../collector/limits.ts'
import { anyRequest } from '../support/any-request.ts'
import { keyValues, request, span, times, traceIdOf } from '../support/traces.ts'
import { census, folderForTest, looping, MEMORY_LIMIT, noise, serve, whole } from './harness.ts'

const onLinux = test.runIf(process.platform === 'linux')
const ODD = [
  -1e300,
  1e300,
  2 ** 53 - 1,
  'NaN',
  '\0',
  '\ud800',
  '',
  '[null]',
  '{"toString":1}',
  '[{"parts":[null,{"type":1}]}]',
  '['.repeat(20_000) + ']'.repeat(20_000),
]

test('odd values in any place stop neither ingest nor scanning', async () => {
  const server = await serve(folderForTest())
  const keys = [
    ...new Set(looping(1).flatMap(({ attributes }) => attributes.map(({ key }) => key))),
    'session.id',
    'gen_ai.usage.cost',
  ]
  const odd = keys.flatMap((key) => ODD.map((value) => keyValues({ [key]: value })))
  const turns = odd.map((added, index) =>
    looping(index + 2).map((one) => ({ ...one, attributes: [...one.attributes, ...added] })),
  )
  const times64 = ['0', '1', String(2n ** 63n), String(2n ** 64n - 1n)]
  const timed = times64.flatMap((startTimeUnixNano, row) =>
    times64.map((endTimeUnixNano, column) =>
      looping(1000 + row * 4 + column).map((one) => ({ ...one, startTimeUnixNano, endTimeUnixNano })),
    ),
  )
  // Without their parents, model calls are joined by what they say.
  const lone = [...turns, ...timed].map((turn, index) => ({
    ...turn[0],
    traceId: traceIdOf(5000 + index),
    parentSpanId: '',
  }))
  const bodies = [
    request(looping(1)),
    request([...turns.flat(), ...timed.flat(), ...lone]),
    ...fc.sample(anyRequest, { numRuns: 50, seed: 1 }),
  ]
  const statuses = await Promise.all(bodies.map(async (body) => (await server.post(body)).status))
  expect(statuses.slice(0, 2)).toEqual([200, 200])
  expect(statuses.filter((status) => status !== 200 && status !== 400)).toEqual([])
  await server.settle()
  expect(await server.sql(`SELECT rule FROM findings WHERE turn_id = '${traceIdOf(1)}'`)).toEqual([
    { rule: 'tool-loop' },
  ])
  for (const path of ['/api/issues', '/api/sessions', '/api/overview', '/metrics'])
    expect([path, (await fetch(server.url + path)).status]).toEqual([path, 200])
  expect(server.output.stderr).toBe('')
})

onLinux('a rule or a query that fails, never ends or eats memory takes nothing else down', async () => {
  const data = folderForTest()
  const endless = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) AS most FROM n'
  const rules = {
    failing: 'SELECT turn_id, tool::INTEGER AS message FROM tool_calls',
    endless: `SELECT turn_id FROM turns, (${endless}) WHERE most < 0`,
  }
  mkdirSync(join(data, 'tracehound-rules'))
  for (const [id, sql] of Object.entries(rules)) writeFileSync(join(data, `tracehound-rules/${id}.sql`), sql)
  const server = await serve(data)
  await server.send(request(times(100, (index) => looping(index + 1))))

  const greedy = [
    'SELECT list(a.attributes::VARCHAR || b.span_id || c.span_id) FROM spans a, spans b, spans c',
    "SELECT string_agg(a.attributes::VARCHAR, '') FROM spans a, spans b, spans c",
    endless,
  ]
  const [answers] = await Promise.all([
    Promise.all(greedy.map((sql) => server.request('POST', '/api/sql', { sql }))),
    (async () => {
      for (let trace = 101; trace <= 110; trace++) while ((await server.post(request(looping(trace)))).status === 503);
    })(),
  ])
  for (const { status } of answers) expect([400, 408, 429]).toContain(status)
  expect(await census(server)).toEqual(whole(110))
  expect(server.peakBytes()).toBeLessThan(MEMORY_LIMIT)
})

onLinux('the longest turn and the largest span are taken in bounded memory, and one span more is refused', async () => {
  const server = await serve(folderForTest())
  const attributes = (id) => ({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'read',
    'gen_ai.tool.call.arguments': { id },
  })
  const steps = (from, count) =>
    request(
      times(count, (index) =>
        span({ id: from + index, parent: 1e9, start: from + index, attributes: attributes(from + index) }),
      ),
    )
  for (let from = 1; from <= LIMITS.perTrace.spans; from += 25_000)
    expect((await server.post(steps(from, 25_000))).status).toBe(200)
  expect(await (await server.post(steps(LIMITS.perTrace.spans, 2))).json()).toEqual({
    partialSuccess: { rejectedSpans: '1', errorMessage: expect.stringContaining('begin a new trace') },
  })
  await server.settle()
  await server.send(
    request([
      span({ trace: 2, id: 1, attributes: { ...attributes(1), 'gen_ai.tool.call.result': noise(1, 63 * 2 ** 20) } }),
    ]),
  )
  expect(await server.sql('SELECT tool_calls FROM turns ORDER BY 1')).toEqual([
    { tool_calls: 1 },
    { tool_calls: LIMITS.perTrace.spans },
  ])
  expect(server.peakBytes()).toBeLessThan(MEMORY_LIMIT)
})
