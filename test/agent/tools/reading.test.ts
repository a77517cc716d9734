import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import {
  agentTurn,
  call,
  fail,
  request,
  say,
  span,
  spanIdOf,
  times,
  together,
  traceIdOf,
  user,
} from '../../support/traces.ts'
import { openTools, shopRequests } from './shop.ts'

const LONG = { rows: times(2000, (index) => ({ index })) }
const odd = [
  ...agentTurn([together(call('a', {}, 1, { ms: 300 }), call('b', {}, LONG, { ms: 700 })), say('Done.')], {
    trace: 101,
  }),
  ...agentTurn([call('a', { n: 1 }, 'one'), call('b', { n: 2 }, 'two'), say('Done.')], {
    trace: 102,
    toolSpans: false,
  }),
  ...agentTurn(
    [
      ...times(200, (n) => [call('read', { n }, 'same'), fail('write', {}, 'denied')]),
      say('Sorry.'),
      user('Well?'),
      say('No.'),
    ],
    { trace: 103, root: false, content: false },
  ),
  span({ trace: 104, id: 1, name: 'GET /health', attributes: { 'list.0.name': 'x', 'list.1.name': 'y' } }),
]
const tools = await openTools([...shopRequests(), request(odd, { 'service.name': "Zoë's" })])
afterAll(tools.close)

describe('schema', () => {
  it("gives the real names of the page's project, and the time range of each project", async () => {
    const value = await tools.value('schema', {}, { project: 'shop' })
    expect(value.calls_by_tool).toEqual({ search: 96, lookup: 60, refund: 2 })
    expect(value.projects[0]).toMatchObject({ project: 'shop', turns: 60, last_turn: '2026-12-02T00:29:00.000Z' })
    expect(value.views.messages).toBe('project, turn_id, span_id, position, role, text')
    expect((await tools.value('schema', { project: '*' }, { project: 'shop' })).calls_by_tool.write).toBe(200)
  })

  it('describes every view', async () => {
    for (const { name, columns } of await tools.telemetry.sql.schema())
      expect(Object.keys((await tools.value('schema', { view: name })).columns)).toHaveLength(columns.length)
    expect(await tools.value('schema', { view: ' Tool_Calls', project: "zoe\u0308's" })).toMatchObject({
      project: "Zoë's",
      columns: { failed: expect.stringMatching(/^(BOOLEAN|Nullable\(Bool\)): NULL when/) },
      rows_by_value: { tool: { read: 200, a: 2 } },
    })
  })

  it('samples the keys of attributes', async () => {
    expect(await tools.value('schema', { view: 'spans', project: 'shop' })).toMatchObject({
      resource: { 'service.version': ['1', '2'] },
      attributes: { 'gen_ai.tool.name': ['lookup', 'refund', 'search'] },
    })
  })

  it('lists the choices', async () => {
    expect(await tools.refusal('schema', { view: 'traces' })).toContain('The views are spans, logs, turns')
    expect(await tools.refusal('schema', { project: 'store' })).toContain('"shop"')
  })
})

describe('turn_outline', () => {
  const outline = (trace) => tools.value('turn_outline', { turn_id: traceIdOf(trace) })

  it('shares out the time of a turn whose parents form a cycle', async () => {
    const spans = agentTurn([call('lookup', {}, 'ok', { ms: 800 }), say('Done.')], { trace: 777 })
    const own = await openTools([
      request(spans.map((one) => ({ ...one, parentSpanId: one.parentSpanId || spanIdOf(3) }))),
    ])
    onTestFinished(own.close)
    const { time_went_to } = await own.value('turn_outline', { turn_id: traceIdOf(777) })
    expect(time_went_to[0]).toMatchObject({ cause: 'tool', name: 'lookup', waited_ms: 800 })
  })

  it('folds a loop, and gives the findings', async () => {
    const value = await outline(60)
    expect(value).toMatchObject({
      question: 'Can you help?',
      answer: 'Order 60 is on its way.',
      findings: [{ rule: 'tool-loop', wasted_ms: 1050 }],
    })
    expect(value.steps).toMatchObject([
      { model: 'claude-haiku-4-5', at_ms: 0 },
      { tool: 'lookup', span_id: spanIdOf(3), at_ms: 100, duration_ms: 900 },
      {
        rounds: 8,
        first_round: [{ all_rounds_ms: 800 }, { tool: 'search', distinct_arguments: 1, distinct_results: 1 }],
      },
      { said: 'Order 60 is on its way.' },
    ])
  })

  it('blames only the later of two calls that ran side by side', async () => {
    expect((await outline(101)).time_went_to).toEqual([
      { cause: 'tool', name: 'b', waited_ms: 700, percent: 77.8 },
      { cause: 'model', name: 'claude-haiku-4-5', waited_ms: 200, percent: 22.2 },
    ])
  })

  it('places calls that have no span', async () => {
    expect((await outline(102)).steps.map((step) => step.tool)).toEqual([undefined, 'a', undefined, 'b', undefined])
  })

  it('keeps a long turn with no root short', async () => {
    const value = await outline(103)
    expect(value.steps[0]).toMatchObject({
      rounds: 200,
      first_round: [{}, { tool: 'read' }, {}, { tool: 'write', error: 'denied' }],
    })
    expect(value.time_went_to[0]).toMatchObject({ cause: 'model', waited_ms: 40_200 })
    expect(JSON.stringify(value).length).toBeLessThan(4000)
  })

  it('shows the spans of a trace that is not of an agent', async () => {
    expect((await outline(104)).steps).toEqual([
      { span: 'GET /health', span_id: spanIdOf(1), at_ms: 0, duration_ms: 10 },
    ])
  })

  it('says what an id is, if not a turn', async () => {
    expect((await tools.value('turn_outline', { turn_id: ` 0x${traceIdOf(60).toUpperCase()}` })).session_id).toBe(
      'chat-60',
    )
    expect(await tools.refusal('turn_outline', { turn_id: 'chat-60' })).toContain('That is a session')
    expect(await tools.refusal('turn_outline', { turn_id: spanIdOf(700) })).toContain(`of the turn ${traceIdOf(103)}`)
    expect(await tools.refusal('turn_outline', { turn_id: 'abc' })).toContain('32 hex digits')
  })
})

describe('read_span', () => {
  it('gives a result whole, opened, and once', async () => {
    const value = await tools.value('read_span', { turn_id: traceIdOf(101), id: spanIdOf(4) })
    expect(value).toMatchObject({ tool: 'b', result: LONG, duration_ms: 700 })
    expect(Object.keys(value.attributes)).not.toContain('gen_ai.tool.call.result')
  })

  it("reads a model's prompt, and a call that has no span", async () => {
    const turn_id = traceIdOf(102)
    const [model, tool] = (await tools.value('turn_outline', { turn_id })).steps
    expect(
      (await tools.value('read_span', { turn_id, id: model.span_id })).attributes['gen_ai.input.messages'][0].role,
    ).toBe('user')
    expect(await tools.value('read_span', { turn_id, id: tool.call_id })).toMatchObject({
      arguments: { n: 1 },
      result: 'one',
    })
    expect(await tools.refusal('read_span', { turn_id, id: spanIdOf(99) })).toContain('turn_outline')
  })
})

describe('issues', () => {
  it('leads from the list to an example', async () => {
    const list = await tools.value('issues', { project: 'shop' })
    expect(list.open_and_regressed).toMatchObject({ affected_turns: 14, all_turns: 60, affected_percent: 23.3 })
    expect(list.not_checked).toContainEqual(expect.stringContaining('from the cache'))
    const { issue_id } = list.by_impact[0]
    expect(await tools.value('issues', { issue_id })).toMatchObject({
      rule: 'tool-loop',
      advice: expect.stringContaining('what to do next'),
      since_first_seen: { affected_turns: 12, percent: 40 },
      what_sets_its_turns_apart: [expect.stringContaining('service.version 2')],
      examples: expect.arrayContaining([expect.objectContaining({ turn_id: traceIdOf(59), span_id: spanIdOf(5) })]),
    })
    expect(await tools.refusal('issues', { issue_id: issue_id.slice(0, 6) })).toContain(issue_id)
    expect((await tools.value('issues', { state: 'muted' })).by_impact).toEqual([])
  })
})

it('has an answer when there are no traces', async () => {
  const empty = await openTools([])
  expect(await empty.value('schema')).toMatchObject({ projects: [] })
  expect(await empty.value('schema', { view: 'spans' })).toMatchObject({ attributes: {} })
  expect(await empty.value('issues')).toMatchObject({ by_impact: [], open_and_regressed: { affected_percent: null } })
  expect(await empty.refusal('latency_breakdown')).toContain('no closed turn')
  await empty.close()
})
