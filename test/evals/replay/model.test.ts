import { describe, expect, it, vi } from 'vitest'
import { resultsIn } from '../../support/assistant.ts'
import { atOnce, finish, sql, use } from '../../support/script.ts'
import { agentTurn, request, say, times } from '../../support/traces.ts'
import { called, caseOf, rulesIn, setUpReplays } from './support.ts'

const setUp = setUpReplays({ replay: { maxSteps: 6 } })
const onModel = (one, replies, options = {}) => setUp.replay(one, { type: 'model' }, { replies, ...options })
const onAssistant = (one, replies, { settings = undefined, ...options } = {}) =>
  setUp.replay(one, { type: 'assistant', settings }, { replies, ...options })
const ORDER = use('get_order', { id: 7, full: true })
const DONE = { text: 'It has shipped.' }

describe('against a model', () => {
  it('answers a call from the recording, however its arguments are written', async () => {
    const history = [
      { role: 'assistant', text: 'Welcome.' },
      { role: 'user', text: 'Hi' },
      called('who', {}, 'Ann'),
      { role: 'assistant', text: 'Hello, Ann.' },
    ]
    const replay = await onModel(caseOf({ history }), [use('get_order', '{ "full": true, "id": 7.0 }'), DONE], {
      prompt: { name: '', text: 'Be brief.' },
    })
    expect(replay).toMatchObject({ ended: 'answered', output: DONE.text, modelCalls: 2, toolCalls: 1, findings: [] })
    expect(replay.tokens).toBeGreaterThan(0)
    const last = setUp.model.requests.at(-1)
    expect(last.system).toBe('Be brief.')
    expect(resultsIn(last).map(({ text }) => text)).toEqual(['Ann', '{"state":"shipped"}'])
    const { turn } = await setUp.server.get(`/api/turns/${replay.traceId}`)
    expect(turn).toMatchObject({ project: 'shop', agent: 'helper', input: 'Where is order 7?', closed: true })
  })

  it.each([
    ['other arguments', use('get_order', { id: 8, full: true }), { id: 7, full: true }],
    ['a number as text', use('get_order', { id: '7', full: true }), { id: 7, full: true }],
    ['another tool', use('refund', { id: 7 }), null],
    ['a call whose result is missing', use('track', { id: 7 }), { id: 7 }],
  ])('stops at %s, and makes nothing up', async (_, reply, nearest) => {
    const recorded = [called('get_order', { name: 'x' }, 1), ...caseOf().recorded, called('track', { id: 7 }, null)]
    const replay = await onModel(caseOf({ recorded }), [atOnce(ORDER, reply), DONE])
    const [{ tool, args }] = reply.calls
    expect(replay).toMatchObject({ ended: 'diverged', output: null, divergence: { tool, arguments: args, nearest } })
    expect(replay.steps.map(({ result }) => result)).toEqual([{ state: 'shipped' }, null])
    expect(setUp.model.requests).toHaveLength(1)
    expect(rulesIn(replay)).not.toContain('unfinished-turn')
  })

  it('gives equal calls their results in order, and then the last again', async () => {
    const recorded = [
      called('poll', {}, 'busy', { failed: true }),
      called('poll', {}, 'wait'),
      called('poll', {}, 'ok'),
    ]
    const results = async (count) =>
      (await onModel(caseOf({ recorded }), [...times(count, () => use('poll')), DONE])).steps.map(
        ({ result }) => result,
      )
    expect(await results(1)).toEqual(['busy', undefined])
    expect(resultsIn(setUp.model.requests.at(-1))).toMatchObject([{ failed: true }])
    expect(await results(4)).toEqual(['busy', 'wait', 'ok', 'ok', undefined])
  })

  it('lets a loop run as long as it was recorded, finds it, and stops one that goes on', async () => {
    const one = caseOf({ recorded: times(8, () => called('search', { q: 'boots' }, [])) })
    const search = use('search', { q: 'boots' })
    const same = await onModel(one, [...times(8, () => search), DONE])
    expect([same.ended, rulesIn(same)]).toEqual(['answered', ['tool-loop']])
    const endless = await onModel(one, [search])
    expect(endless).toMatchObject({ ended: 'unfinished', modelCalls: 14, output: '' })
    expect(rulesIn(endless)).toContain('tool-loop')
  })

  it('takes an answer that is handed in through a tool', async () => {
    const one = caseOf({ recorded: [called('final_answer', { answer: 'Old.' }, 'ok')] })
    const replay = await onModel(one, [use('final_answer', { answer: 'New.' })])
    expect(replay).toMatchObject({ ended: 'answered', output: 'New.', findings: [] })
  })

  it('offers a tool whose name no API takes', async () => {
    const one = caseOf({ recorded: [called('shop.orders/get', {}, 'found')] })
    const replay = await onModel(one, [({ tools }) => use(tools[0]), DONE])
    expect(setUp.model.requests[0].tools[0]).toMatch(/^[\w-]+$/)
    expect(replay.steps[0]).toMatchObject({ tool: 'shop.orders/get', result: 'found' })
  })

  it('tells a failing provider and an unknown model from a failing agent', async () => {
    expect(await onModel(caseOf(), [{ status: 400 }])).toMatchObject({ ended: 'error', output: null })
    const unknown = await setUp.replay(caseOf(), { type: 'model', model: 'nonsense' })
    expect(unknown).toMatchObject({ ended: 'error', traceId: null, note: expect.stringContaining('known provider') })
  })

  it('ends at the time limit, and rejects when it is cancelled', async () => {
    const hanging = { text: 'Let me see about that.', until: new Promise(() => undefined) }
    const late = await setUp.withConfig({ replay: { timeoutSeconds: 0.2 } }, () => onModel(caseOf(), [hanging]))
    expect(late).toMatchObject({ ended: 'unfinished', note: 'It had not answered after 200 ms.' })
    const stopper = new AbortController()
    const cancelled = onModel(caseOf(), [hanging], { signal: stopper.signal })
    await vi.waitUntil(() => setUp.model.requests.length > 0, 10_000)
    stopper.abort(new Error('cancelled'))
    await expect(cancelled).rejects.toThrow('cancelled')
  })
})

describe('the rules', () => {
  it('cannot tell the time of tools that never ran', async () => {
    expect((await onModel(caseOf(), [ORDER, DONE])).unchecked).toHaveProperty('slow-step')
    expect((await onModel(caseOf(), [DONE])).unchecked).not.toHaveProperty('slow-turn')
  })

  it("compare it with production's baseline, or say that there is none", async () => {
    const one = caseOf({ source: { project: 'usual', agent: 'helper' } })
    const dear = () =>
      setUp.replay(
        one,
        { type: 'model', model: 'anthropic:claude-haiku-4-5' },
        { replies: [{ ...DONE, usage: { input: 500_000, output: 10 } }] },
      )
    expect((await dear()).unchecked['cost-outlier']).toMatch(/under 20 recent healthy turns/)
    const start = Date.now() - Date.UTC(2026, 11, 1) - 60_000
    const usual = times(20, (index) => agentTurn([say('Hi.')], { trace: index + 1, start: start + index * 1000 }))
    await setUp.server.send(request(usual, { 'service.name': 'usual' }))
    const replay = await dear()
    expect(rulesIn(replay)).toContain('cost-outlier')
    expect(replay.unchecked).not.toHaveProperty('cost-outlier')
  })

  it("include the user's own, and one that fails on a replay says so and is not blamed", async () => {
    const save = async (id, condition) => {
      const sql = `SELECT turn_id, [span_id] AS span_ids, 'seen' AS message, tool AS group_by FROM tool_calls WHERE ${condition}`
      expect((await setUp.server.request('PUT', `/api/rules/${id}`, { sql })).status).toBe(200)
    }
    await save('looks-up', "tool = 'get_order'")
    await save('odd', 'result::INTEGER > 1')
    const replay = await onModel(caseOf(), [ORDER, DONE])
    expect(rulesIn(replay)).toEqual(['looks-up'])
    expect(replay.unchecked.odd).toMatch(/^The rule failed/)
    const { rules } = await setUp.server.get('/api/rules')
    expect(rules.find(({ id }) => id === 'odd').failure).toBeNull()
    for (const id of ['looks-up', 'odd']) await setUp.server.request('DELETE', `/api/rules/${id}`)
  })
})

describe('against the assistant', () => {
  const asked = caseOf({ input: 'What is six times seven?', recorded: [] })

  it('runs the real tools, with the given prompt and settings', async () => {
    const replay = await onAssistant(asked, [sql('SELECT 6 * 7 AS n'), finish('It is 42.')], {
      prompt: { name: 'assistant', text: 'Answer in a line. {{views}}' },
      settings: { plan: 'tool' },
    })
    expect(replay).toMatchObject({ ended: 'answered', output: 'It is 42.', modelCalls: 2, findings: [] })
    expect(JSON.stringify(replay.steps[0].result)).toContain('42')
    const [first] = setUp.model.requests
    expect(first.system).toMatch(/^Answer in a line\..*tool_calls/s)
    await onAssistant(asked, [finish('Hm.')], { settings: { plan: 'inline' } })
    expect(setUp.model.requests[0].tools.length).toBe(first.tools.length - 1)
  })

  it("tries a skill's text, and refuses one for a skill that is not there", async () => {
    const prompt = { name: 'skill-cost', text: 'Count the pennies.' }
    await onAssistant(asked, [use('load_skill', { name: 'cost' }), finish('Hm.')], { prompt })
    expect(resultsIn(setUp.model.requests[1])[0].text).toContain('Count the pennies.')
    const replay = await onAssistant(asked, [], { prompt: { ...prompt, name: 'skill-none' } })
    expect(replay).toMatchObject({ ended: 'error', note: expect.stringContaining('skill-none') })
  })

  it('approves nothing, remembers nothing, and leaves no chat', async () => {
    const rule = { rule_id: 'sneaky', sql: "SELECT turn_id, [] AS span_ids, '' AS message, '' AS group_by FROM turns" }
    const replies = [use('load_skill', { name: 'write-rule' }), use('save_rule', rule), finish('Not saved.')]
    const replay = await onAssistant(caseOf({ input: 'Remember that I like tea, and save a rule.' }), replies)
    expect(JSON.stringify(replay.steps.find(({ tool }) => tool === 'save_rule').result)).toMatch(/declin|approv/i)
    expect((await setUp.server.get('/api/rules')).rules.map(({ id }) => id)).not.toContain('sneaky')
    expect(setUp.model.requests.filter(({ tools }) => tools.length === 0)).toEqual([])
    expect(JSON.stringify(await setUp.server.get('/api/chats'))).not.toContain('tea')
  })

  it('is unfinished when its steps run out', async () => {
    const replay = await onAssistant(asked, [sql('SELECT 1')], { settings: { maxSteps: 2 } })
    expect(replay.ended).toBe('unfinished')
    expect(rulesIn(replay)).toContain('unfinished-turn')
  })
})
