import { afterAll, beforeAll, expect, test } from 'vitest'
import { CAPTURES } from '../support/captures.ts'
import { datasetAt, issueOf, linesOf, loopTurn } from '../support/datasets.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, fail, request, say, span, times, traceIdOf, user } from '../support/traces.ts'

let server
beforeAll(async () => {
  server = await startTestServer()
  for (const { name, requests } of CAPTURES)
    for (const { body, headers, path } of requests)
      await server.post(body, { ...headers, 'x-tracehound-project': name }, path)
  await server.settle()
})
afterAll(() => server.close())

const sendTo = (project, ...turns) => server.send(request(turns.flat(), { 'service.name': project }))
const rule = (name) => ({ type: 'rule', rule: name })

test.each(CAPTURES)(
  'a session of $name gives its three cases, which survive a file byte for byte',
  async ({ name }) => {
    const dataset = datasetAt(server, name)
    expect(await dataset.add({ sessionId: 'sess-1', project: name })).toMatchObject({ added: 3, skipped: [] })
    const [shoes, refund, order] = (await dataset.cases()).sort((a, b) => a.input.localeCompare(b.input))

    expect(order).toMatchObject({ input: 'Where is order 1001?', system: 'You are a shop assistant.' })
    expect(order.expect).toBeUndefined()
    expect(order.recorded).toMatchObject([
      { role: 'tool', tool: 'get_order', arguments: { id: '1001' } },
      { role: 'assistant', text: 'Order 1001 has shipped.' },
    ])
    expect(JSON.stringify(order.recorded[0].result)).toContain('shipped')
    // These senders export no definitions of tools.
    const isInferred = /^(mastra|openllmetry|otel|strands)/.test(name)
    expect(order.tools.map((tool) => [tool.name, Object.keys(tool.parameters.properties), tool.inferred])).toEqual(
      isInferred
        ? [['get_order', ['id'], true]]
        : [
            ['get_order', ['id'], undefined],
            ['search_products', ['query'], undefined],
            ['refund', ['id'], undefined],
          ],
    )
    expect(shoes.expect).toEqual([rule('tool-loop')])
    expect(shoes.recorded.map(({ tool, text }) => tool ?? text)).toEqual([
      ...times(5, () => 'search_products'),
      'I found nothing.',
    ])
    expect(refund.expect).toEqual([rule('unreported-failure'), rule('error-retry')])
    expect(refund.recorded.map(({ failed }) => failed)).toEqual([true, true, true, undefined])
    // Only these agents give their model the earlier turns.
    expect(refund.history?.length).toBe(/^(openinference-langgraph|strands)/.test(name) ? 10 : undefined)

    const copy = datasetAt(server, `${name}-copy`)
    await copy.import(await dataset.exported())
    expect(await copy.exported()).toBe(await dataset.exported())
  },
)

test('of a trace with several requests, the flagged one is added with the conversation before it', async () => {
  const steps = [
    call('get_user', { id: 7, tags: ['vip'] }, { name: 'A' }),
    say('Which flight?'),
    user('The late one', 500),
    ...times(7, () => call('search', { late: true }, 'none')),
    say('There is none.'),
    user('Thanks', 500),
    say('Goodbye.'),
  ]
  await sendTo('airline', agentTurn(steps, { trace: 1, question: 'Change my flight' }))
  const [dataset, turnId] = [datasetAt(server, 'airline'), traceIdOf(1)]
  expect((await dataset.add({ turnId })).ids).toEqual([`${turnId}-002`])
  const [one] = await dataset.cases()
  expect(one).toMatchObject({ input: 'The late one', expect: [rule('tool-loop')], source: { turnId, exchange: 2 } })
  expect(one.history).toEqual([
    { role: 'user', text: 'Change my flight' },
    { role: 'tool', tool: 'get_user', arguments: { id: 7, tags: ['vip'] }, result: { name: 'A' } },
    { role: 'assistant', text: 'Which flight?' },
  ])
  expect(one.recorded).toHaveLength(8)
  expect(one.tools[0]).toEqual({
    name: 'get_user',
    inferred: true,
    parameters: {
      type: 'object',
      properties: { id: { type: 'number' }, tags: { type: 'array', items: { type: 'string' } } },
    },
  })
  expect((await dataset.add({ turnId, exchange: 3 })).ids).toEqual([`${turnId}-003`])
  expect(await dataset.add({ turnId, exchange: 4 })).toEqual({
    error: 'the turn has no request 4',
    hint: 'It has 3 requests.',
  })
})

test("an issue's examples leave out wrong findings, and adding again keeps edits", async () => {
  await sendTo('boots', loopTurn(11), loopTurn(12), loopTurn(13))
  const issueId = await issueOf(server, 'boots')
  const [{ finding_id }] = await server.sql(`FROM findings WHERE turn_id = '${traceIdOf(12)}' AND rule = 'tool-loop'`)
  await server.request('PUT', `/api/findings/${finding_id}/mark`, { mark: 'wrong' })
  const dataset = datasetAt(server, 'boots')
  expect((await dataset.add({ issueId })).ids.sort()).toEqual([traceIdOf(11), traceIdOf(13)])

  const edit = { input: 'Any boots?', expect: [{ type: 'text', contains: 'sorry' }] }
  expect(await dataset.send('PUT', `/cases/${traceIdOf(11)}`, edit)).toMatchObject({ version: 2, changed: 1 })
  expect(await dataset.add({ issueId })).toMatchObject({ version: 2, added: 0, changed: 0 })
  expect(await dataset.cases()).toMatchObject([edit, { expect: [rule('tool-loop')], source: { issueId } }])
})

test('a turn that is added from two issues guards against both', async () => {
  const steps = [...times(3, () => fail('refund', {}, 'gateway timeout')), say('Your refund is done.')]
  await sendTo('refunds', agentTurn(steps, { trace: 21 }))
  const dataset = datasetAt(server, 'refunds')
  const addIssue = async (name) => dataset.add({ issueId: await issueOf(server, 'refunds', name) })
  await addIssue('error-retry')
  expect(await addIssue('unreported-failure')).toMatchObject({ added: 0, changed: 1 })
  expect(await addIssue('unreported-failure')).toMatchObject({ version: 2, changed: 0 })
  expect((await dataset.cases())[0].expect).toEqual([rule('error-retry'), rule('unreported-failure')])
})

test('a turn that cannot be tried again is skipped with the reason, and alone makes no dataset', async () => {
  await sendTo(
    'patchy',
    agentTurn([say('Hello.')], { trace: 31, session: 's' }),
    agentTurn([say('Secret.')], { trace: 32, session: 's', start: 5000, content: false }),
    loopTurn(33, { root: false }),
    [span({ trace: 34, id: 1 })],
  )
  const dataset = datasetAt(server, 'patchy')
  const refusalOf = async (trace) => (await dataset.add({ turnId: traceIdOf(trace) })).error
  expect(await refusalOf(32)).toContain('does not record what the user said')
  expect(await refusalOf(33)).toContain('is still running')
  expect(await refusalOf(34)).toContain('has no agent, model or tool span')
  expect((await dataset.add({})).error).toBe('Give one of a turn, a session and an issue')
  expect((await dataset.send('GET', '')).error).toBe('there is no dataset patchy')
  expect(await dataset.add({ sessionId: 's', project: 'patchy' })).toMatchObject({
    ids: [traceIdOf(31)],
    skipped: [{ turnId: traceIdOf(32) }],
  })
})

test('a case can be written, alone or like another, and never over one', async () => {
  const dataset = datasetAt(server, 'written')
  const lookup = { role: 'tool', tool: 'get_order', result: 'late' }
  const real = {
    system: 'Be kind.',
    tools: [{ name: 'get_order' }],
    recorded: [lookup, { role: 'assistant', text: 'Late.' }],
  }
  await dataset.import(linesOf({ id: 'a/b?ü', input: 'Where is it?', ...real }))
  const { id } = await dataset.send('POST', '/write', { input: 'Is it lost?', like: 'a/b?ü' })
  expect((await dataset.cases())[1]).toEqual({ ...real, id, input: 'Is it lost?', recorded: [lookup] })
  expect((await dataset.send('GET', `/cases/${encodeURIComponent('a/b?ü')}`)).case.input).toBe('Where is it?')

  expect(await dataset.send('POST', '/write', { input: 'Hello', expect: [] })).toMatchObject({ added: 1, cases: 3 })
  expect((await dataset.send('POST', '/write', { input: 'Hello' })).error).toContain('has that case already')
  expect((await dataset.send('POST', '/write', { input: ' ' })).error).toBe('input: It is empty')
})

test('each change is a version that tells what it did, and any can be read and restored', async () => {
  const dataset = datasetAt(server, 'history')
  const first = linesOf({ id: 'a', input: 'One' }, { id: 'b', input: 'Two' }, { id: 'c', input: 'Three' })
  await dataset.import(first)
  const second = linesOf(
    { id: 'b', input: 'Deux', system: 'French' },
    { id: 'c', input: 'Three' },
    { id: 'd', input: 'Four' },
  )
  await dataset.import(second, '?mode=replace&note=Translated')
  expect(await dataset.import(second)).toMatchObject({ version: 2, added: 0, changed: 0 })
  await dataset.send('PUT', '/expectations', { ids: ['b', 'c'], expect: [{ type: 'json' }] })
  expect((await dataset.send('POST', '/remove', { ids: ['d', 'z'] })).error).toBe('no case z in version 3 of history')
  await dataset.send('POST', '/remove', { ids: ['d'] })
  await dataset.send('POST', '/restore', { version: 1 })

  const { versions } = await dataset.send('GET', '/versions')
  expect(
    versions.map(({ version, note, added, changed, removed }) => [version, note, added, changed, removed]),
  ).toEqual([
    [5, 'Restored version 1', 1, 2, 0],
    [4, 'Removed 1 case', 0, 0, 1],
    [3, 'Changed what is expected of 2 cases', 0, 2, 0],
    [2, 'Translated', 1, 1, 1],
    [1, 'Imported a file', 3, 0, 0],
  ])
  expect((await dataset.send('GET', '/changes?version=2')).differences).toMatchObject([
    { id: 'a', before: { input: 'One' }, after: null },
    { id: 'b', before: { input: 'Two' }, after: { input: 'Deux' }, parts: ['input', 'system'] },
    { id: 'd', before: null, after: { input: 'Four' } },
  ])
  expect([await dataset.exported(), await dataset.exported('?version=2')]).toEqual([first, second])
  expect(await dataset.send('GET', '/cases?version=3&q=JSON+deux')).toMatchObject({ total: 1, cases: [{ id: 'b' }] })
  expect(await dataset.send('GET', '/cases?offset=1&limit=1')).toMatchObject({ total: 3, cases: [{ id: 'b' }] })
  expect((await dataset.send('GET', '/cases?version=6')).error).toBe('history has no version 6')

  await dataset.send('DELETE', '')
  expect(await dataset.import(second)).toMatchObject({ version: 1, cases: 3 })
})

test('changes that arrive together are all kept', async () => {
  const dataset = datasetAt(server, 'crowded')
  await Promise.all(times(8, (id) => dataset.import(linesOf({ id, input: 'Hello' }))))
  expect(await dataset.head()).toMatchObject({ version: 8, cases: 8 })
})

test.each([
  [
    'one bad line',
    linesOf({ id: 'a', input: 'Changed' }, { id: 'b', input: 'New' }, { id: 'c' }),
    'line 3: input is missing',
  ],
  ['no case', '\n', 'the file has no cases'],
  [
    'a case past the limit',
    linesOf({ input: 'New' }, { id: 'big', input: 'x'.repeat(2 ** 22) }),
    'the case big is 4.1 MiB',
  ],
  ['too many cases', linesOf(...times(5001, (id) => ({ id, input: '' }))), '5,001 cases, and the limit is 5,000'],
])('a file with %s changes nothing, and makes no dataset', async (_, file, error) => {
  const [old, fresh] = [datasetAt(server, 'kept'), datasetAt(server, 'fresh')]
  const before = linesOf({ id: 'a', input: 'One' })
  await old.import(before)
  for (const dataset of [old, fresh]) expect((await dataset.import(file, '?mode=replace')).error).toContain(error)
  expect([await old.exported(), (await old.head()).version, await fresh.head()]).toEqual([before, 1, undefined])
})
