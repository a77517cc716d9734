import fc from 'fast-check'
import { pino } from 'pino'
import { expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { wire } from '../../cli/wiring.ts'
import { either, openTestStores } from '../support/store.ts'
import { agentTurn, call, fail, request, say, spanIdOf, together } from '../support/traces.ts'

const VIEWS = ['spans', 'turns', 'sessions', 'model_calls', 'tool_calls', 'messages', 'findings', 'issues']

const step = fc.constantFrom(
  call('search', { q: 'a' }, '[]'),
  call('search', { q: 'a' }, '[]', { ms: 0 }),
  fail('refund', { id: 1 }, 'declined'),
  together(call('read', { n: 1 }, 'x\0'), call('read', { n: 2 }, 'y\ud83c', { ms: 70_000 })),
  call('delegate', {}, 'ok', { inside: [call('search', { q: 'b' }, '[]'), say('sub')] }),
  say('done'),
)

/** Ways in which a sender can spoil a span, or send a second, differing copy of it. */
const mishap = fc.constantFrom(
  (one) => [one],
  (one) => [one],
  (one) => [one],
  () => [],
  (one) => [one, { ...one, name: 'early copy', endTimeUnixNano: one.startTimeUnixNano }],
  (one) => [one, { ...one, name: 'copy with the same end' }],
  (one) => [{ ...one, parentSpanId: spanIdOf(2) }],
  (one) => [{ ...one, endTimeUnixNano: '5' }],
)

const turn = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: 6 }),
  session: fc.constantFrom('s1', 's2', undefined),
  userId: fc.constantFrom('u1', 'u2', undefined),
  toolSpans: fc.boolean(),
  mishaps: fc.array(mishap, { minLength: 7, maxLength: 7 }),
})

const traffic = fc
  .array(turn, { minLength: 1, maxLength: 4 })
  .map((turns) =>
    turns.flatMap(({ steps, mishaps, ...options }, index) =>
      agentTurn(steps, { ...options, trace: index + 1 }).flatMap((one, position) => mishaps[position % 7](one)),
    ),
  )
  .chain((spans) =>
    fc.record({
      spans: fc.constant(spans),
      resent: fc
        .subarray(spans)
        .chain((again) => fc.shuffledSubarray([...spans, ...again], { minLength: spans.length + again.length })),
      batchSize: fc.integer({ min: 2, max: 20 }),
      scanEvery: fc.integer({ min: 1, max: 3 }),
    }),
  )

async function viewsAfter(spans, batchSize, scanEvery) {
  const errors = []
  const log = pino({}, { write: (line) => errors.push(line) })
  const { intake, engine, telemetry, close } = await wire({
    stores: await openTestStores(),
    config: parseConfig({}),
    log,
  })
  for (let batch = 0; batch * batchSize < spans.length; batch++) {
    const body = Buffer.from(JSON.stringify(request(spans.slice(batch * batchSize, (batch + 1) * batchSize))))
    await intake.submit({ body, encoding: 'json' })
    if (batch % scanEvery === 0) await engine.drain()
  }
  await engine.drain()
  const views = []
  for (const view of VIEWS) views.push(await telemetry.sql.run(`SELECT * FROM ${view} ORDER BY ALL`))
  await close()
  expect(errors).toEqual([])
  return views
}

test('every view is the same whatever the order, batching or repetition of the spans', {
  timeout: 180_000,
}, async () => {
  await fc.assert(
    fc.asyncProperty(traffic, async ({ spans, resent, batchSize, scanEvery }) => {
      const atOnce = await viewsAfter(spans, spans.length, 1)
      expect(atOnce[0].rows).toHaveLength(new Set(spans.map((one) => one.traceId + one.spanId)).size)
      expect(await viewsAfter(resent, batchSize, scanEvery)).toEqual(atOnce)
    }),
    { seed: 4318, numRuns: either(25, 8), endOnFailure: true },
  )
})
