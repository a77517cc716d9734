import { cpSync } from 'node:fs'
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest'
import {
  CAREFUL,
  idsOf,
  importCases,
  orderCase,
  orderModel,
  orderOf,
  resultsOf,
  startExperiment,
} from '../support/experiments.ts'
import { startModelServer } from '../support/model-server.ts'
import { use } from '../support/script.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'

const folder = scratchFolder()
const variants = [{}, { prompt: { text: CAREFUL } }]
const WAIT = { timeout: 30_000, interval: 20 }
let model
let env
let server

const start = (design) => startExperiment(server, { variants, ...design })
const run = async (design) => resultsOf(server, await start(design))
const steer = (id, action) => server.request('POST', `/api/experiments/${id}/${action}`)
const trialsOf = async ({ experiment }, caseId) =>
  (await server.get(`/api/experiments/${experiment.experimentId}/trials?caseId=${encodeURIComponent(caseId)}`)).variants
/** The trials that the model has seen begin. */
const begun = () =>
  model.requests
    .filter(({ parts, tools }) => parts.length === 1 && !tools.includes('finish'))
    .map((request) => `${orderOf(request)} ${request.system.includes('carefully') ? 'new' : 'old'}`)

/** The model answers so many requests, and holds the others until it is released. */
function holdAfter(count) {
  let release
  const held = new Promise((resolve) => {
    release = resolve
  })
  model.play(async (request) => {
    if (model.requests.length > count) await held
    return orderModel(request)
  })
  return release
}

beforeAll(async () => {
  model = await startModelServer('anthropic')
  // A model whose price is known.
  env = { ...model.env, TRACEHOUND_MODEL: 'anthropic:claude-haiku-4-5' }
  server = await startTestServer({ env, data: folder.path })
  await importCases(server, 'three', idsOf('bad', 3))
})
beforeEach(() => model.play(orderModel))
afterAll(async () => {
  await server.close()
  await model.close()
  folder.remove()
})

describe('a run', () => {
  it('finds what a prompt fixes and breaks, and counts what it cannot decide', async () => {
    await importCases(server, 'mixed', [...idsOf('fix', 2), 'break-1', 'good-1', 'bad-1', 'diverge-1', 'error-1'])
    const results = await run({ dataset: 'mixed' })
    const [baseline, careful] = results.variants
    expect(results.experiment).toMatchObject({ name: 'as recorded vs new text', state: 'done', done: 14, errors: 1 })
    expect(baseline.summary.trials).toEqual({ pass: 4, fail: 3, diverged: 0, error: 0, unknown: 0 })
    expect(careful.summary.trials).toEqual({ pass: 3, fail: 2, diverged: 1, error: 1, unknown: 0 })
    expect(careful.comparison.cases).toEqual({
      fixed: ['fix-1', 'fix-2'],
      broken: ['break-1'],
      flaky: [],
      undecided: ['diverge-1', 'error-1'],
      failing: ['bad-1'],
      passing: ['good-1'],
    })
    expect(careful.comparison).toMatchObject({
      quality: { verdict: 'undecided' },
      costUsd: { cases: 5 },
      durationMs: { cases: 5 },
    })
    expect(careful.summary.costUsd).toBeGreaterThan(0)

    const [[before], [after]] = await trialsOf(results, 'break-1')
    expect(before).toMatchObject({ outcome: 'pass', replay: { output: 'It has shipped.', toolCalls: 1 } })
    expect(after).toMatchObject({
      outcome: 'fail',
      checks: [{ label: 'The answer contains "shipped"', verdict: 'fail' }],
      replay: { output: 'I cannot tell.' },
    })
  })

  it("does not pass a limit on a session by the replayed turn's share alone", async () => {
    const lookUp = { role: 'tool', tool: 'get_order', arguments: {}, result: 'x' }
    const history = [{ role: 'user', text: 'Hello' }, lookUp, lookUp, lookUp, { role: 'assistant', text: 'Yes?' }]
    const limited = (id, limit) => ({
      ...orderCase(id),
      history,
      expect: [{ type: 'limit', scope: 'session', ...limit }],
    })
    const lines = [limited('good-1', { toolCalls: 2 }), limited('good-2', { seconds: 600 })]
    await importCases(server, 'long', lines)
    const { cases } = await run({ dataset: 'long' })
    expect(cases.map(({ variants: [{ outcomes }] }) => outcomes).sort()).toEqual([['fail'], ['unknown']])
  })

  it('takes turns among the variants, and shows a case that goes both ways as flaky', async () => {
    let replies = 0
    model.play(() => ({ text: ++replies === 2 ? 'It has shipped.' : 'No.' }))
    const { cases, variants } = await run({ dataset: 'three', caseIds: ['bad-1', 'bad-3'], repeats: 2, concurrency: 1 })
    expect(begun().join()).toBe('bad-1 old,bad-1 new,bad-3 new,bad-3 old,bad-1 new,bad-1 old,bad-3 old,bad-3 new')
    expect(cases[0].variants[1]).toMatchObject({ change: 'flaky', outcomes: ['pass', 'fail'] })
    expect(variants[1].comparison.quality).toMatchObject({ verdict: 'too-few', change: 0.25 })
  })

  it('fails a replay that never ends, though no check does', async () => {
    const expectations = { expect: [{ type: 'tool', tool: 'refund', max: 0 }] }
    await importCases(server, 'endless', [orderCase('a/b ü', { ...expectations, input: 'Hello' })])
    model.play(() => ({ ...use('get_order', '{"id":'), stop: 'length' }))
    const [[trial]] = await trialsOf(await run({ dataset: 'endless', variants: [{}] }), 'a/b ü')
    expect(trial).toMatchObject({ outcome: 'fail', checks: [{ verdict: 'unknown' }], replay: { ended: 'unfinished' } })
  })

  it('marks a judge that is not aligned, hides the prompt on trial from it, and scores nothing by its failure', async () => {
    await importCases(server, 'judged', idsOf('good', 1))
    await server.request('POST', '/api/evaluators', { name: 'on-topic', check: { type: 'judge', rubric: 'It helps.' } })
    model.play((request) => (request.tools.includes('finish') ? { status: 403 } : orderModel(request)))
    const failed = await run({ dataset: 'judged', evaluators: ['on-topic'] })
    expect(failed.experiment).toMatchObject({
      errors: 2,
      unaligned: ['on-topic'],
      evaluators: [{ name: 'on-topic', version: 1 }],
    })
    expect(failed.variants[1].summary.trials).toMatchObject({ pass: 0, fail: 0, error: 1 })

    model.play(orderModel)
    await steer(failed.experiment.experimentId, 'resume')
    const mended = await resultsOf(server, failed.experiment.experimentId)
    expect(mended.experiment).toMatchObject({ done: 2, errors: 0 })
    expect((await trialsOf(mended, 'good-1'))[1]).toMatchObject([
      { outcome: 'pass', checks: [{ verdict: 'pass' }, { label: 'on-topic', verdict: 'pass' }] },
    ])
    expect(JSON.stringify(model.requests.filter(({ tools }) => tools.includes('finish')))).not.toContain('carefully')
  })

  it("pins the assistant's prompt for a baseline that names none", async () => {
    const target = { type: 'assistant' }
    const design = { variants: [{ target }, { target: { ...target, settings: { plan: 'inline' } } }] }
    const { experiment } = await run({ ...design, dataset: 'three', caseIds: ['bad-1'] })
    expect(experiment).toMatchObject({ name: 'assistant v0 vs plan inline', errors: 0 })
    expect(experiment.variants[0]).toMatchObject({
      prompt: { name: 'assistant', version: 0 },
      target: { model: expect.stringMatching(/^anthropic:/) },
    })
  })
})

describe('cancelling and resuming', () => {
  it('keeps what has ended, and runs the rest as it was pinned', async () => {
    await importCases(server, 'gone', idsOf('bad', 3))
    await server.request('POST', '/api/prompts/orders/versions', { text: CAREFUL })
    holdAfter(2)
    const id = await start({ dataset: 'gone', variants: [{}, { prompt: { name: 'orders' } }], concurrency: 1 })
    await vi.waitUntil(() => model.requests.length === 3, WAIT)
    expect((await steer(id, 'cancel')).body).toMatchObject({ state: 'cancelled', done: 2, total: 6, errors: 0 })

    for (const path of ['datasets/gone', 'prompts/orders'])
      expect((await server.request('DELETE', `/api/${path}`)).status).toBe(200)
    model.play(orderModel)
    await Promise.all([steer(id, 'resume'), steer(id, 'resume')])
    expect((await resultsOf(server, id)).experiment).toMatchObject({ state: 'done', done: 6 })
    expect(begun()).toEqual(['bad-2 new', 'bad-2 old', 'bad-3 old', 'bad-3 new'])
    expect(await steer(id, 'resume')).toMatchObject({ status: 409, body: { error: 'all its trials have been run' } })
  })

  it("stops when one variant's provider keeps failing, and then redoes only the errors", async () => {
    await importCases(server, 'outage', idsOf('bad', 7))
    model.play((request) => (request.system === CAREFUL ? { status: 403 } : orderModel(request)))
    const { experiment } = await run({ dataset: 'outage', concurrency: 1 })
    expect(experiment).toMatchObject({ state: 'stopped', done: 10, errors: 5 })
    expect(experiment.note).toMatch(/^5 trials in a row of new text ended in an error\. \S/)

    model.play(orderModel)
    await steer(experiment.experimentId, 'resume')
    expect((await resultsOf(server, experiment.experimentId)).experiment).toMatchObject({
      state: 'done',
      note: '',
      done: 14,
      errors: 0,
    })
    expect(begun()).toEqual([
      'bad-6 new',
      'bad-6 old',
      'bad-7 old',
      'bad-7 new',
      ...idsOf('bad', 5).map((id) => `${id} new`),
    ])
  })

  it('goes on after a restart or a crash, but only when asked', async () => {
    holdAfter(4)
    const id = await start({ dataset: 'three', concurrency: 1 })
    await vi.waitUntil(() => model.requests.length === 5, WAIT)
    // The workspace as a crash would leave it.
    const crashed = scratchFolder()
    cpSync(folder.path, crashed.path, {
      recursive: true,
      filter: (path) => path === folder.path || /workspace/.test(path),
    })
    await server.close()

    for (const { path } of [crashed, folder]) {
      model.play(orderModel)
      server = await startTestServer({ env, data: path })
      expect(await server.get(`/api/experiments/${id}`)).toMatchObject({
        state: 'stopped',
        note: 'The server stopped before it was done.',
        done: 4,
        errors: 0,
      })
      await steer(id, 'resume')
      expect((await resultsOf(server, id)).variants.map(({ summary }) => summary.trials.fail)).toEqual([3, 3])
      expect(begun()).toEqual(['bad-3 old', 'bad-3 new'])
      if (path === crashed.path) await server.close()
    }
    crashed.remove()
  })

  it('deletes one that is running', async () => {
    holdAfter(0)
    const id = await start({ dataset: 'three' })
    await vi.waitUntil(() => model.requests.length === 4, WAIT)
    const { body } = await server.request('DELETE', `/api/experiments/${id}`)
    expect(body.experiments.map(({ experimentId }) => experimentId)).not.toContain(id)
    expect((await server.request('GET', `/api/experiments/${id}/results`)).status).toBe(404)
  })
})

it('keeps to its own bound and to that of all, and cancels one that only waits', async () => {
  const release = holdAfter(0)
  const first = await start({ dataset: 'three', concurrency: 3 })
  await vi.waitUntil(() => model.requests.length >= 3, WAIT)
  const second = await start({
    dataset: 'three',
    variants: [{ prompt: { text: 'Second.' } }],
    repeats: 3,
    concurrency: 8,
  })
  await vi.waitUntil(() => model.requests.length >= 8, WAIT)
  const third = await start({ dataset: 'three' })
  expect((await steer(third, 'cancel')).body).toMatchObject({ state: 'cancelled', done: 0 })
  expect(model.requests.map(({ system }) => system === 'Second.')).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
    true,
    true,
  ])
  release()
  await Promise.all([resultsOf(server, first), resultsOf(server, second)])
  expect(model.requests).toHaveLength(15)
})

it.each([
  [{ dataset: 'absent' }, 404, /no dataset absent/],
  [{ version: 9 }, 404, /no version 9/],
  [{ caseIds: ['bad-9'] }, 404, /no case bad-9/],
  [{ evaluators: ['absent'] }, 404, /absent/],
  [{ variants: [{ prompt: { name: 'absent' } }] }, 404, /absent/],
  [{ variants: [{ prompt: { text: 'Hello.', version: 1 } }] }, 400, /or else a text/],
  [{ variants: [{ target: { type: 'command', command: 'true' } }] }, 400, /target/],
  [{ variants: [{ target: { type: 'model', model: 'nobody:x' } }] }, 400, /known provider/],
  [{ variants: Array(7).fill({}) }, 400, /variants/],
  [{ concurrency: 9 }, 400, /concurrency/],
])('refuses %j', async (design, status, error) => {
  const answer = await server.request('POST', '/api/experiments', { dataset: 'three', variants, ...design })
  expect(answer).toMatchObject({ status, body: { error: expect.stringMatching(error) } })
})

it('refuses more trials than the limit', async () => {
  await importCases(server, 'many', idsOf('bad', 501))
  const { body } = await server.request('POST', '/api/experiments', { dataset: 'many', variants, repeats: 10 })
  expect(body.error).toBe('that is 10,020 trials, and the limit is 10,000')
})
