import { afterAll, describe, expect, test } from 'vitest'
import { isHeldOut } from '../../evals/evaluators/gold.ts'
import { askAt } from '../support/assistant.ts'
import { startModelServer } from '../support/model-server.ts'
import { finish, inTurn, use } from '../support/script.ts'
import { clientOf, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../support/traces.ts'
import { dataOf, isPolite, judging, numberOf, RUBRIC, runTask, traffic } from './evaluators-support.ts'

const model = await startModelServer('compatible', judging)
const server = await startTestServer({ env: model.env })
afterAll(async () => {
  await server.close()
  await model.close()
})
await server.send(traffic(60))
await server.send(traffic(8, { from: 61, project: 'small' }))

const make = (name, check) => server.request('POST', '/api/evaluators', { name, check })
const page = (name, query = '') => server.get(`/api/evaluators/${name}?${query}`)
const score = (name, body = {}) => runTask(server, `/api/evaluators/${name}/score`, { turns: 'sample', ...body })
const label = (name, trace, good, as = server, note = undefined) =>
  as.request('PUT', `/api/evaluators/${name}/labels/${traceIdOf(trace)}`, { good, note })
const judge = { type: 'judge', rubric: RUBRIC }

describe('an evaluator', () => {
  test('has versions, and a score stays with the version that gave it', async () => {
    await make('civil', { type: 'text', omits: 'go away' })
    expect((await score('civil', { project: 'small' })).note).toBe('Scored 8: 6 passed and 2 failed.')
    const revise = (check) => server.request('POST', '/api/evaluators/civil/versions', { check })
    expect((await revise({ type: 'text', contains: 'it ' })).body.version).toBe(2)
    await score('civil', { count: 2 })
    await score('civil', { count: 2 })
    expect(await server.sql('SELECT version, count(DISTINCT turn_id) AS n FROM scores GROUP BY 1 ORDER BY 1')).toEqual([
      { version: 1, n: 8 },
      { version: 2, n: 4 },
    ])
    await server.request('PUT', '/api/evaluators/civil/in-use', { version: 1 })
    const { rates, agreement } = await page('civil')
    expect([rates.passRate.value, agreement]).toEqual([0.75, null])
    expect(rates.trend.buckets.reduce((sum, { failed }) => sum + failed, 0)).toBe(2)
    const { scores, total } = await server.get('/api/evaluators/civil/scores?limit=2&offset=1')
    expect([total, ...scores.map(({ input }) => input)]).toEqual([2, 'Where is order 64?'])
    expect((await server.get(`/api/turns/${traceIdOf(64)}/scores`)).scores).toMatchObject([
      { version: 1, verdict: 'fail', reason: 'It says "go away".', model: null },
    ])
    expect(model.requests).toEqual([])

    const refused = [
      await make('civil', judge),
      await make('helpful', judge),
      await revise(judge),
      await revise({ type: 'text', omits: 'x', scope: 'session' }),
      await label('civil', 1, true),
      await server.request('POST', '/api/evaluators/civil/score', { turns: 'sample', project: 'small' }),
      await server.request('GET', '/api/evaluators/civil?version=9'),
    ]
    expect(refused.map(({ status }) => status)).toEqual([409, 400, 400, 400, 400, 409, 404])
  })

  test('is tried on a turn or a whole session, and that saves nothing', async () => {
    const long = `{"items":"${'x'.repeat(5000)}"}`
    const turns = [
      agentTurn([...times(7, () => call('search', {}, [])), say('Sorry.')], { trace: 101, session: 'long' }),
      agentTurn([call('search', {}, [1]), say(long)], { trace: 102, session: 'long', start: 9000 }),
      agentTurn([say('Hidden.')], { trace: 103, content: false }),
    ]
    await server.send(request(turns.flat(), { 'service.name': 'other' }))
    const tried = async (check, trace = 102) =>
      (await server.request('POST', '/api/checks/try', { check, turnId: traceIdOf(trace) })).body.result.verdict
    for (const check of [
      { type: 'rule' },
      { type: 'tool', tool: 'search', max: 7 },
      { type: 'limit', toolCalls: 7 },
      { type: 'text', omits: 'sorry' },
    ])
      expect([await tried(check), await tried({ ...check, scope: 'session' })], check.type).toEqual(['pass', 'fail'])
    expect(await tried({ type: 'json' })).toBe('pass')
    expect([await tried({ type: 'limit', tokens: 5 }, 103), await tried(judge, 103)]).toEqual(['fail', 'unknown'])
    expect([await tried(judge, 5), await tried({ ...judge, scope: 'session' }, 4)]).toEqual(['pass', 'fail'])
    expect(dataOf(model.requests.at(-1)).to_judge).toHaveLength(4)
    const latest = await server.request('POST', '/api/checks/try', { check: { type: 'rule' } })
    expect(latest.body.turnId).toBe(traceIdOf(68))
    expect(await server.sql("SELECT * FROM scores WHERE evaluator <> 'civil'")).toEqual([])
  })

  test('a judge that fails gives errors, which count in no rate and are tried again', async () => {
    await make('flaky', judge)
    for (const reply of [{ status: 401 }, { text: 'Pass!' }]) {
      model.play(() => reply)
      expect((await score('flaky', { count: 2, project: 'shop' })).state).toBe('failed')
      expect((await page('flaky')).rates).toMatchObject({ errors: 2, passed: 0, failed: 0, passRate: null })
    }
    model.play(judging)
    await score('flaky', { count: 2, project: 'shop' })
    const rows = await server.sql("SELECT * FROM scores WHERE evaluator = 'flaky' AND verdict IN ('pass', 'fail')")
    expect([rows.length, (await page('flaky')).rates.errors]).toEqual([2, 0])
    const { turn } = await server.get(`/api/turns/${rows[0].judge_trace_id}`)
    expect(turn).toMatchObject({ project: 'tracehound', agent: 'judge' })
  })

  test('made again under its name, it has neither the old labels nor the old scores', async () => {
    await label('flaky', 1, true)
    await server.request('DELETE', '/api/evaluators/flaky')
    expect((await make('flaky', judge)).body.version).toBe(2)
    const { rates, agreement, task } = await page('flaky')
    expect([rates.passRate, agreement.needed, task]).toEqual([null, { pass: 10, fail: 10 }, null])
  })
})

describe('a judge', () => {
  const [ann, bo] = [clientOf(server.url, 'ann'), clientOf(server.url, 'bo')]
  const QUEUE = '/api/evaluators/tone/queue'
  const heldOut = (trace) => isHeldOut('shop', `s${Math.ceil(trace / 2)}`)
  const all = times(60, (index) => index + 1)

  test('keeps its verdict from a person until they have given theirs, on every route', async () => {
    await make('tone', judge)
    await score('tone', { count: 60, project: 'shop' })
    const { turns } = (await ann.request('POST', QUEUE, { project: 'shop' })).body
    const ids = turns.map(({ turnId }) => turnId)
    expect(turns).toEqual(ids.map((turnId) => ({ turnId, label: null, score: null })))
    expect(new Set(ids).size).toBe(20)
    const rude = ids.find((turnId) => numberOf(turnId) % 4 === 0)
    await label('tone', numberOf(rude), true, bo)

    const seenBy = async (person) => [
      (await person.get(`/api/evaluators/tone/turns/${rude}`)).score !== null,
      (await person.get(`/api/turns/${rude}/scores`)).scores.some(({ evaluator }) => evaluator === 'tone'),
      JSON.stringify(await person.get('/api/evaluators/tone/scores')).includes(rude),
      JSON.stringify(await person.get('/api/evaluators/tone')).includes(rude),
    ]
    expect(await seenBy(bo)).toEqual([true, true, true, true])
    expect(await seenBy(ann)).toEqual([false, false, false, false])
    const { body } = await label('tone', numberOf(rude), false, ann, ' Curt. ')
    expect(body).toMatchObject({ label: { author: 'ann', good: false, note: 'Curt.' }, score: { verdict: 'fail' } })
    expect((await page('tone')).agreement).toMatchObject({ tied: 1, kappa: null, disagreements: [] })
    expect((await seenBy(ann)).slice(0, 3)).toEqual([true, true, true])
    await ann.request('DELETE', `/api/evaluators/tone/labels/${rude}`)
    expect(await seenBy(ann)).toEqual([false, false, false, false])
    await bo.request('DELETE', `/api/evaluators/tone/labels/${rude}`)

    const next = (await ann.request('POST', QUEUE, { project: 'shop' })).body.turns
    expect(next.filter(({ turnId }) => ids.includes(turnId))).toEqual([])
    await ann.request('DELETE', QUEUE)
    expect((await ann.get('/api/evaluators/tone/scores')).total).toBe(15)
  })

  test('is not aligned yet with few labels, and disagrees with enough', async () => {
    for (const trace of all.slice(0, 7)) await label('tone', trace, isPolite(traceIdOf(trace)))
    expect((await page('tone')).agreement).toMatchObject({
      standing: 'not-aligned-yet',
      summary: 'It needs 6 more passing labels and 7 more failing labels.',
    })
    const early = await server.request('POST', '/api/evaluators/tone/align')
    expect(early.body.error).toContain('too few labels to align on')

    for (const trace of all.slice(7)) await label('tone', trace, isPolite(traceIdOf(trace)), server, `Note ${trace}.`)
    const { agreement } = await page('tone')
    expect(agreement).toMatchObject({
      standing: 'disagrees',
      confusion: { bothPass: 30, bothFail: 15, missed: 15, falseAlarms: 0 },
      kappa: { value: 0.5 },
    })
    expect(agreement.disagreements.map(({ turnId }) => numberOf(turnId) % 4)).toEqual(times(15, () => 2))
  })

  test('is revised on one half, is reported on the other, and waits for a person', async () => {
    const revision = { rubric: `${RUBRIC} So does sarcasm.` }
    const example = (number) => ({
      add_examples: [{ case: number, situation: 'It mocks.', why: 'Unkind.', good: true }],
    })
    const reviser = inTurn([
      finish('No.', { ...revision, ...example(99) }),
      finish('Named it.', { ...revision, ...example(1) }),
    ])
    model.play((seen) => (dataOf(seen).cases ? reviser(seen) : judging(seen)))
    const task = await runTask(server, '/api/evaluators/tone/align')

    const asked = model.requests.filter((seen) => dataOf(seen).cases)
    const named = [...JSON.stringify(asked).matchAll(/(?:order|Note) (\d+)/g)].map(([, trace]) => Number(trace))
    expect(named.length).toBeGreaterThan(10)
    expect(named.filter(heldOut)).toEqual([])
    const tested = all.filter(heldOut)
    expect(model.requests.length - asked.length).toBe(tested.length)

    expect(task).toMatchObject({ state: 'done', path: '/evaluators/tone?version=2' })
    const { inUse, shown, agreement, rates } = await page('tone', 'version=2')
    expect([inUse, rates.passRate]).toEqual([1, null])
    expect(shown.check.examples).toEqual([{ situation: 'It mocks.', good: false, why: 'Unkind.' }])
    const sarcastic = tested.filter((trace) => trace % 4 === 2).length
    expect(agreement.trial).toMatchObject({ turns: tested.length, fixed: sarcastic, broken: 0, after: { value: 1 } })
    expect(agreement.confusion.bothPass + agreement.confusion.bothFail).toBe(tested.length)

    const isAligned = async () =>
      (await server.get('/api/evaluators')).evaluators.find(({ name }) => name === 'tone').isAligned
    expect(await isAligned()).toBe(false)
    await server.request('PUT', '/api/evaluators/tone/in-use', { version: 2 })
    expect(await isAligned()).toBe(true)
  })

  test('the assistant can make and run one with approval, and sees no held-out disagreement', async () => {
    const labels = await server.sql('SELECT * FROM labels ORDER BY ALL')
    const assistant = inTurn([
      use('load_skill', { name: 'evaluators' }),
      use('save_evaluator', { name: 'kind', check: judge }),
      use('score_turns', { name: 'kind', turns: 'sample', count: 3, project: 'shop' }),
      use('set_evaluator', { name: 'kind', live_share: 0.1, live_project: 'shop' }),
      use('evaluators', { name: 'tone', version: 1 }),
      finish('Done.'),
    ])
    model.play((seen) => (seen.tools.length === 1 ? judging(seen) : assistant(seen)))
    const approve = ({ type, callId, action }, chatId) =>
      type === 'approval_asked' &&
      server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved: !action.includes('from now on') })
    const run = await askAt(server.url, 'Judge the tone.', { onEvent: approve })
    expect(run.all('approval_asked')).toHaveLength(3)
    const { rates, live } = await page('kind')
    expect([rates.passed + rates.failed, live]).toEqual([3, null])

    const last = model.requests.findLast(({ tools }) => tools.includes('evaluators'))
    const read = JSON.parse(last.parts.findLast(({ role }) => role === 'result').text)
    const shown = read.agreement_with_people.disagreements.map(({ turn_id }) => heldOut(numberOf(turn_id)))
    expect(new Set(shown)).toEqual(new Set([false]))
    expect(await server.sql('SELECT * FROM labels ORDER BY ALL')).toEqual(labels)
  })

  test('is another judge under another prompt, until it has judged the labelled turns again', async () => {
    model.play(judging)
    const standing = async () => (await page('tone', 'version=2')).agreement.standing
    expect(await standing()).toBe('aligned')
    await server.request('POST', '/api/prompts/judge/versions', { text: 'You judge an agent, briefly.' })
    await server.request('POST', '/api/prompts/judge/use', { version: 1 })
    expect(await standing()).toBe('not-aligned-yet')
    await score('tone', { turns: 'labelled', version: 2 })
    expect(await standing()).toBe('aligned')
  })
})

test('what is changed while a person decides does not change what they approve', async () => {
  const saying = (contains) => ({ type: 'text', contains })
  const meanwhile = [
    () => make('raced', saying('here')),
    () => server.request('POST', '/api/evaluators/raced/versions', { check: saying('away') }),
  ]
  model.play(
    inTurn([
      use('load_skill', { name: 'evaluators' }),
      use('save_evaluator', { name: 'raced', check: saying('today') }),
      use('score_turns', { name: 'raced', turns: 'sample', count: 2, project: 'small' }),
      finish('Done.'),
    ]),
  )
  async function approve({ type, callId }, chatId) {
    if (type !== 'approval_asked') return
    await meanwhile.shift()()
    await server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved: true })
  }
  const run = await askAt(server.url, 'Check the dates.', { onEvent: approve })
  expect(run.all('tool_done')[1].text).toContain('there is an evaluator raced already')
  expect((await page('raced')).versions.map(({ check }) => check.contains)).toEqual(['here', 'away'])
  expect(await server.sql("SELECT DISTINCT version FROM scores WHERE evaluator = 'raced'")).toEqual([{ version: 1 }])
})
