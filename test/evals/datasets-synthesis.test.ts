import { expect, test, vi } from 'vitest'
import { setUpAssistant } from '../support/assistant.ts'
import { datasetAt, issueOf, linesOf } from '../support/datasets.ts'
import { finish, inTurn, use } from '../support/script.ts'
import { times, traceIdOf } from '../support/traces.ts'

const app = setUpAssistant()

const lookup = { role: 'tool', tool: 'get_order', arguments: { id: 1042 }, result: { arrives: 'Friday' } }
const REAL = {
  id: 'late',
  input: 'Where is my order 1042?',
  expect: [{ type: 'tool', tool: 'get_order' }],
  system: 'Be kind.',
  tools: [{ name: 'get_order' }],
  recorded: [lookup, { role: 'assistant', text: 'On Friday.' }],
}
const writes = (...variations) =>
  finish('Other words.', { variations: variations.map((one) => (one.input ? one : { input: one })) })

async function datasetOf(name, ...cases) {
  const dataset = datasetAt(app.server, name)
  await dataset.import(linesOf(...cases))
  return dataset
}

async function synthesise(dataset, asked = {}) {
  const { taskId } = await dataset.send('POST', '/synthesise', asked)
  const read = () => app.server.get(`/api/tasks/${taskId}`)
  await vi.waitUntil(async () => (await read()).state !== 'running', 20_000)
  return read()
}

test('variations are marked and linked to their source, and duplicates are dropped', async () => {
  const dataset = await datasetOf('varied', REAL)
  const lost = { input: REAL.input, changes: [{ call: 1, result: 'no such order', failed: true }] }
  app.model.play(() =>
    writes(
      'WHERE is my order, 2077??',
      '¿Dónde está mi pedido 1042?',
      'donde esta mi pedido 1042',
      lost,
      'Unasked for',
    ),
  )
  expect(await synthesise(dataset, { each: 4, guidance: 'Some in Spanish' })).toMatchObject({
    state: 'done',
    note: 'Added 2 synthetic cases, and dropped 2 duplicates.',
  })
  expect(JSON.stringify(app.model.requests[0].parts)).toContain('Some in Spanish')
  const [real, ...written] = await dataset.cases()
  const same = { ...REAL, id: expect.stringMatching(/^late-v/), synthetic: { model: expect.any(String), from: 'late' } }
  expect(real).toEqual(REAL)
  expect(written).toHaveLength(2)
  expect(written).toContainEqual({ ...same, input: '¿Dónde está mi pedido 1042?', recorded: [lookup] })
  expect(written).toContainEqual({ ...same, recorded: [{ ...lookup, result: 'no such order', failed: true }] })

  expect((await synthesise(dataset, { each: 4 })).note).toBe('Added 0 synthetic cases, and dropped 4 duplicates.')
  expect(await dataset.head()).toMatchObject({ version: 2, cases: 3, synthetic: 2 })
  expect((await dataset.send('POST', '/synthesise', { ids: [written[0].id] })).error).toContain('is synthetic itself')
})

test('a change to a call that was never made goes back to the model', async () => {
  const dataset = await datasetOf('mended', REAL)
  app.model.play(inTurn([writes({ input: 'Lost?', changes: [{ call: 2, result: 'gone' }] }), writes('Is 1042 lost?')]))
  await synthesise(dataset)
  expect(app.model.requests[1].parts.at(-1).text).toContain('There is no call 2')
  expect((await dataset.cases()).map(({ input }) => input)).toEqual([REAL.input, 'Is 1042 lost?'])
})

test('a model that only fails is not asked about every case, and too large an order is refused', async () => {
  const dataset = await datasetOf('failing', ...times(12, (id) => ({ id, input: 'Hello' })))
  app.model.play(() => ({ status: 401 }))
  expect((await dataset.send('POST', '/synthesise', { each: 9 })).error).toContain(
    '108 variations, and the limit is 100',
  )
  expect(await synthesise(dataset)).toMatchObject({
    state: 'failed',
    note: expect.stringContaining('wrote no variation'),
  })
  expect(app.model.requests.length).toBeLessThan(6)
  expect((await dataset.head()).version).toBe(1)
})

test('a cancelled task adds nothing', async () => {
  const dataset = await datasetOf('cancelled', REAL, { id: 'other', input: 'Hello' })
  app.model.play(inTurn([writes('Good day to you'), { ...writes('Never sent'), until: new Promise(() => undefined) }]))
  const { taskId } = await dataset.send('POST', '/synthesise', {})
  await vi.waitUntil(async () => (await dataset.send('GET', '')).synthesis.done === 1, 20_000)
  expect((await app.server.request('POST', `/api/tasks/${taskId}/cancel`)).body.state).toBe('cancelled')
  expect(await dataset.head()).toMatchObject({ version: 1, synthetic: 0 })
})

test('the assistant turns an issue into a dataset with the skill, and only what is approved is done', async () => {
  const issue_id = await issueOf(app.server, 'shop')
  const [dataset, case_ids] = ['loops', [traceIdOf(1)]]
  const checks = [{ type: 'tool', tool: 'search', max: 2 }]
  const asked = []
  function onEvent({ type, callId, action }, chatId) {
    if (type !== 'approval_asked') return
    asked.push(action)
    const approved = !action.startsWith('Remove')
    return app.server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved })
  }
  const run = await app.run(
    [
      use('load_skill', { name: 'datasets' }),
      use('datasets'),
      use('add_to_dataset', { dataset, issue_id, keep_collecting: true }),
      use('edit_dataset', { dataset, action: 'expect', case_ids, expect: checks }),
      use('edit_dataset', { dataset, action: 'remove', case_ids }),
      use('synthesise_cases', { dataset, each: 1 }),
      writes('I need some boots'),
      use('datasets', { name: dataset }),
      finish('The dataset is ready.'),
    ],
    { onEvent },
  )
  expect(run.ended).toBe('finished')
  expect(run.prompts[0].tools).not.toContain('add_to_dataset')
  expect(asked).toEqual([
    expect.stringMatching(/^Add 1 case from the issue "search is .* to a new dataset loops, and keep collecting/),
    expect.stringMatching(/^Replace the expectations of 1 case.*search is called at most 2 times$/s),
    expect.stringMatching(/^Remove 1 case/),
    expect.stringMatching(/write 1 variation each of 1 case/),
  ])
  const made = datasetAt(app.server, dataset)
  expect(await made.cases()).toMatchObject([{ expect: checks }, { input: 'I need some boots', expect: checks }])
  expect((await made.head()).collecting).toMatchObject([{ issueId: issue_id }])
  expect(run.prompts.at(-1).parts.at(-1).text).toContain('I need some boots')
})
