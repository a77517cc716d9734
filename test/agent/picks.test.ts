import { afterAll, describe, expect, it } from 'vitest'
import { askedAgain } from '../../agent/investigator/picks/asked-again.ts'
import { outliers } from '../../agent/investigator/picks/outliers.ts'
import { rareTools } from '../../agent/investigator/picks/rare-tools.ts'
import { retries } from '../../agent/investigator/picks/retries.ts'
import { slow } from '../../agent/investigator/picks/slow.ts'
import { strongestFirst } from '../../agent/investigator/picks/suggestion.ts'
import { pickAmong, pickTurns } from '../../agent/investigator/picks.ts'
import { seededRandom } from '../../examples/simulation/random.ts'
import { agentTurn, call, fail, request, say, span, times, traceIdOf, user } from '../support/traces.ts'
import { openTools } from './tools/shop.ts'

const MINUTE = 60_000
const used = (tool, more = {}) => ({
  tool,
  durationMs: 200,
  failed: false,
  argumentsDigest: null,
  shortResult: null,
  ...more,
})
const using = (...calls) => ({
  calls: calls.map((one) => (typeof one === 'string' ? used(one) : one)),
  toolCalls: calls.length,
})
const turn = (id, more = {}) => ({
  turnId: `${id}`,
  sessionId: `session-${id}`,
  agent: 'helper',
  arrivedAt: 100,
  startTime: typeof id === 'number' ? id * MINUTE : 0,
  durationMs: 3000,
  inputTokens: 2000,
  outputTokens: 100,
  costUsd: 0.01,
  modelCalls: 2,
  modelMs: 2800,
  ...using('lookup'),
  question: 'Can you help?',
  followUps: [],
  resumed: false,
  answerLength: 400,
  flagged: false,
  read: false,
  dislikedAt: null,
  dislikeNote: null,
  ...more,
})
const usual = (count = 60, more = (_) => ({})) =>
  times(count, (n) => turn(n, { durationMs: 2500 + (n % 10) * 100, inputTokens: 1800 + (n % 7) * 60, ...more(n) }))
const whyOf = (reason, turns) => strongestFirst(reason(turns)).map(({ turn, why }) => `${turn.turnId}: ${why}`)
const REQUEST = { arrivedAfter: 0, except: new Set<string>(), count: 12, watches: [], seed: 'seed' }
const pick = (turns, more = {}) => pickAmong(turns, { ...REQUEST, ...more })
const ids = (choices, picked?) => choices.filter((one) => !picked || one.picked === picked).map(({ turnId }) => turnId)
const watch = (text, matches) => ({ text, narrow: async (turnIds) => turnIds.filter(matches) })

describe('asked-again', () => {
  const session = (questions, pause = (n) => (n + n * n) * MINUTE) =>
    questions.map((question, n) => turn(n, { sessionId: 'chat', question, startTime: pause(n) }))
  const failing = (turns) => strongestFirst(askedAgain(turns)).map(({ turn }) => turn.turnId)

  it.each([
    ['Where is my order 1042?', 'where is my ORDER 1042'],
    ['How do I reset my password?', 'I need to reset the password, how?'],
    ['Cancel my subscription', 'Please just cancel my subscription now'],
    ['¿Cuándo llega mi pedido?', 'cuando va a llegar mi pedido'],
    ['Как вернуть деньги за заказ?', 'Я хочу вернуть деньги за мой заказ'],
    ['我的订单什么时候发货', '请问我的订单到底什么时候发货'],
    ['パスワードを変更したい', 'パスワードを変更したいのですが'],
    ['أين طلبي الأخير الآن', 'أين طلبي الأخير'],
    ['Où est ma dernière commande ?', 'Où est ma dernière commande ?'.normalize('NFD')],
    ['List my invoices', 'That’s not what I asked.'],
    ['Zeig meine Rechnungen', 'Nein, das stimmt nicht'],
    ['Покажи счета', 'Я же сказал, за март'],
    ['查一下账单', '这不是我要的'],
  ])('picks the turn that answered "%s" when "%s" follows', (first, second) => {
    expect(failing(session([first, second]))).toEqual(['0'])
  })

  it.each([
    ['yes', 'yes'],
    ['ok', 'OK!'],
    ['Yes, please go ahead', 'Yes, please go ahead'],
    ['Cancel my order of the lamp', 'Yes, cancel my order of the lamp'],
    ['Where is my order 1042?', 'And where is my order 2077?'],
    ['What is the weather in Paris?', 'What is the weather in Rome?'],
    ['今天北京的天气怎么样', '今天上海的天气怎么样'],
    ['Where is my order?', 'Do you sell desk lamps?'],
    ['Where is my order?', 'The lamp is broken and the colour is wrong'],
    ['🙂', '🙂'],
    [null, null],
  ])('leaves "%s" then "%s" alone', (first, second) => {
    expect(failing(session([first, second]))).toEqual([])
  })

  it.each([
    ['one prompt, again and again', session(times(6, () => 'Check the queue for new tickets'))],
    ['a prompt with a counter', session(times(6, (n) => `Run ${n}: the user wrote "that is wrong"`))],
    [
      'a timer',
      session(
        times(3, () => 'Check the queue for new tickets'),
        (n) => n * 5 * MINUTE,
      ),
    ],
    [
      'the next day',
      session(
        times(2, () => 'Where is my order now?'),
        (n) => n * 1440 * MINUTE,
      ),
    ],
    [
      'turns side by side',
      session(
        times(2, () => 'Where is my order now?'),
        (n) => n,
      ),
    ],
    ['other sessions', times(2, (n) => turn(n, { question: 'Where is my order now?' }))],
    ["a program's output", [turn(0, { followUps: ['Observation: that is not correct', '{"error": "wrong answer"}'] })]],
  ])('is not fooled by %s', (_, turns) => {
    expect(failing(turns)).toEqual([])
  })

  it('sees past what an application puts around every question', () => {
    const wrapped = (text) => `Answer the customer below politely, briefly and only from the manual. Customer: ${text}`
    const others = usual(40, (n) => ({ turnId: `other-${n}`, question: wrapped(`topic${'abcdefgh'[n % 8]}`) }))
    expect(failing([...others, ...session(['ship to Norway', 'cancel the newsletter please'].map(wrapped))])).toEqual(
      [],
    )
    expect(failing([...others, ...session(['ship to Norway', 'ship it to Norway'].map(wrapped))])).toEqual(['0'])
  })

  it('says what it saw, within a turn too', () => {
    const question = 'Move my flight to Friday'
    expect(whyOf(askedAgain, [turn(0, { question, followUps: [`I already told you: ${question}`] })])).toEqual([
      expect.stringMatching(
        /^0: A later message of the user reads as a complaint and repeats the request \(\d+% alike\)$/,
      ),
    ])
    expect(whyOf(askedAgain, session([question, question]))).toEqual([
      "0: The user's next message, 117 s later, repeats the request (100% alike)",
    ])
  })
})

describe('rare-tools', () => {
  it.each([
    [
      'a new step',
      using('lookup', 'delete'),
      "It called delete after lookup, as did 1 of the agent's 61 turns with that tool",
    ],
    ['a new start', using('refund'), "It began with refund, as did 1 of the agent's 61 turns"],
    ['no tool', using(), "It called no tool, as did 1 of the agent's 61 turns"],
    ['the usual tool twice', using('lookup', 'lookup'), undefined],
    ['another agent', { ...using('refund'), agent: 'billing' }, undefined],
  ])('%s', (_, odd, why) => {
    expect(whyOf(rareTools, [...usual(), turn('odd', odd)])).toEqual(why ? [`odd: ${why}`] : [])
  })

  it('sees a step that was skipped, and needs history to say so', () => {
    const history = (count) => [...usual(count, () => using('lookup', 'confirm')), turn('odd')]
    expect(whyOf(rareTools, history(60))).toEqual([expect.stringContaining('odd: It stopped after lookup')])
    expect(whyOf(rareTools, history(10))).toEqual([])
  })
})

describe('outlier', () => {
  it.each([
    [{ inputTokens: 20_700 }, "It used 20,800 tokens, 10 times the agent's usual 2,080 tokens"],
    [{ costUsd: 0.05 }, "It cost $0.05, 5 times the agent's usual $0.01"],
    [{ modelCalls: 11 }, "It took 12 steps, 4 times the agent's usual 3 steps"],
    [{ answerLength: 4000 }, "Its answer has 4,000 characters, 10 times the agent's usual 400 characters"],
    [{ answerLength: 3 }, "Its answer has 3 characters, against the agent's usual 400 characters"],
    [{ inputTokens: 3500, modelCalls: 4 }, undefined],
    [{ inputTokens: 10 }, undefined],
    [{ inputTokens: null, outputTokens: null, costUsd: null, answerLength: null }, undefined],
    [{ inputTokens: 20_700, agent: 'researcher' }, undefined],
  ])('%j', (odd, why) => {
    expect(whyOf(outliers, [...usual(), turn('odd', odd)])).toEqual(why ? [`odd: ${why}`] : [])
  })

  it('is blinded neither by a few wild turns nor by a second ordinary kind', () => {
    expect(outliers(usual(60, (n) => (n < 4 ? { costUsd: 10 ** n } : {})))).toHaveLength(4)
    expect(outliers(usual(60, (n) => (n % 4 ? {} : { costUsd: 0.2 })))).toEqual([])
  })
})

describe('retries', () => {
  const tries = (tool, count, outcome) => times(count, (n) => used(tool, { argumentsDigest: `${n}`, ...outcome }))

  it.each(['[]', '', '{"query":"x","hits":[],"total":0}', 'No results found.', 'null', 'Order 7 not found'])(
    'takes %j as empty',
    (shortResult) => {
      expect(whyOf(retries, [turn(0, using(...tries('search', 4, { shortResult })))])).toEqual([
        '0: search was called 4 times in vain, with 4 different arguments: 4 came back empty',
      ])
    },
  )

  it.each([
    ['two misses and a hit', [...tries('search', 2, { shortResult: '[]' }), used('search')]],
    ['misses between hits', times(4, () => [used('search', { failed: true }), used('search')])],
    ['results', tries('search', 5, { shortResult: '{"id":7,"tags":[]}' })],
    ['results in another script', tries('search', 5, { shortResult: '北京' })],
    ['a status alone', tries('check', 5, { shortResult: '{"ok":true}' })],
    ['results that were not recorded', tries('search', 5, {})],
    ['a tool that returns nothing by nature', tries('write_file', 5, { shortResult: '' })],
  ])('is no lead for %s', (_, calls) => {
    expect(retries([turn(0, using(...calls))])).toEqual([])
  })

  it('counts failures, also one in each turn of a session', () => {
    expect(whyOf(retries, [turn(0, using(...tries('pay', 3, { failed: true })))])).toEqual([
      '0: pay was called 3 times in vain, with 3 different arguments: 3 failed',
    ])
    const failing = (more) => times(3, (n) => turn(n, { ...using(...tries('pay', 1, { failed: true })), ...more }))
    expect(whyOf(retries, failing({ sessionId: 'chat' }))).toEqual([
      '2: pay failed 3 times with the same arguments, in 3 turns of its session',
    ])
    expect(retries(failing({}))).toEqual([])
  })
})

describe('slow', () => {
  const taking = (tool, ms) => ({ durationMs: ms + 2800, ...using(used(tool, { durationMs: ms })) })

  it.each([
    ['a slow turn', { durationMs: 7500 }, "It took 7.5 s, 2.5 times the agent's usual 3.0 s, with 2 model calls"],
    ['a slow call', taking('lookup', 4200), 'lookup took 4.2 s, 60% of the turn and 21 times its usual 200 ms'],
    ['a long call of a new tool', taking('export', 25_200), 'export took 25 s, 90% of the turn'],
    ['a little slower', { durationMs: 5000 }, undefined],
    ['more work', { durationMs: 9000, modelCalls: 6 }, undefined],
    ['a longer answer', { durationMs: 9000, outputTokens: 400 }, undefined],
    ["a person's reply", { durationMs: 50_000, resumed: true }, undefined],
    ["a person's approval", taking('ask_user', 40_000), undefined],
    ['no duration', { durationMs: null, ...using(used('lookup', { durationMs: null })) }, undefined],
  ])('%s', (_, odd, why) => {
    expect(whyOf(slow, [...usual(), turn('odd', odd)])).toEqual(why ? [`odd: ${why}`] : [])
  })

  it('takes the long tail of healthy traffic for no lead', () => {
    const random = seededRandom(1)
    const uniform = () => random.between(1, 1e9) / 1e9
    const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform())
    const days = times(10, () => [usual(3000, () => ({ durationMs: 4000 * Math.exp(0.4 * normal()) }))])
    expect(days.filter((turns) => slow(turns).length > 0).length).toBeLessThanOrEqual(1)
    expect(whyOf(slow, [...days[0], turn('odd', { durationMs: 40_000 })])).toEqual([expect.stringContaining('odd')])
  })

  it('leaves a tool alone that is always slow', () => {
    for (const count of [3, 60]) expect(slow(usual(count, () => taking('build', 20_000)))).toEqual([])
  })
})

describe('sharing out the places', () => {
  const searching = using(...times(3, (n) => used('lookup', { argumentsDigest: `${n}`, failed: true })))
  /** Turns 0 to 3 are outliers, 4 is a lead, 5 is disliked and 6 is flagged. */
  const mixed = (count) =>
    usual(count, (n) =>
      n < 4 ? { costUsd: 1 + n } : ([searching, { dislikedAt: 100 }, { flagged: true }][n - 4] ?? {}),
    )

  it('costs no hunt where all is healthy, and fills the places at random', async () => {
    const { toRead, leads } = await pick(usual(500))
    expect([ids(toRead, 'random').length, toRead.length, leads]).toEqual([12, 12, []])
  })

  it.each([9, 30])('gives every unflagged turn the same chance to be in a random share of up to %i', async (count) => {
    const [turns, rounds] = [mixed(48), 600]
    const drawn = new Map(turns.map(({ turnId }) => [turnId, 0]))
    for (let seed = 0; seed < rounds; seed++) {
      const { toRead, leads } = await pick(turns, { count, seed: `${seed}` })
      expect(toRead).toHaveLength(count)
      expect(new Set(ids([...toRead, ...leads])).size).toBe(count + leads.length)
      expect(ids(toRead, 'random').length).toBeGreaterThanOrEqual(count / 3)
      for (const turnId of ids(toRead, 'random')) drawn.set(turnId, drawn.get(turnId) + 1)
    }
    expect(drawn.get('6')).toBe(0)
    drawn.delete('6')
    const mean = [...drawn.values()].reduce((sum, one) => sum + one) / drawn.size
    const deviation = Math.sqrt(mean * (1 - mean / rounds))
    for (const one of drawn.values()) expect(Math.abs(one - mean)).toBeLessThan(4 * deviation)
  })

  it('draws by the seed alone', async () => {
    const drawn = async (turns, seed) => ids((await pick(turns, { seed })).toRead, 'random').slice(0, 4)
    const plain = usual(200, (n) => ({ flagged: n === 6 }))
    expect(await drawn(mixed(200).toReversed(), 'a')).toEqual(await drawn(plain, 'a'))
    expect(await drawn(plain, 'b')).not.toEqual(await drawn(plain, 'a'))
  })

  it('gives watches the largest share, fairly and newest first, flagged turns included', async () => {
    const turns = usual(1000, (n) => ({ costUsd: n < 9 ? 1 : 0.01, flagged: n > 900 }))
    const watches = [watch('all', () => true), watch('few', (id) => ['910', '920'].includes(id))]
    const { toRead } = await pick(turns, { watches })
    expect(ids(toRead, 'watch').sort()).toEqual(['910', '920', '997', '998', '999'])
    expect([ids(toRead, 'random').length, ids(toRead, 'outlier').length]).toEqual([4, 3])
    expect(toRead.find(({ turnId }) => turnId === '910').why).toBe('It could be a case of the watch "few"')
  })

  it('lets no session take all the places, or all the leads', async () => {
    const odd = (n) => (n < 10 ? { sessionId: 'odd', costUsd: 9 } : n < 20 ? { sessionId: 'stuck', ...searching } : {})
    const { toRead, leads } = await pick([...usual(1000, odd), turn('other', { costUsd: 1 })])
    expect(ids(toRead, 'outlier')).toEqual(['9', '8', 'other'])
    expect(leads).toHaveLength(1)
    expect((await pick(usual(100, () => searching))).leads).toHaveLength(6)
  })

  it('picks no turn twice, and in the end every candidate', async () => {
    const [turns, except] = [mixed(60), new Set<string>()]
    for (let round = 0; round < 6; round++) {
      const { toRead, leads } = await pick(turns, { except, seed: `${round}` })
      for (const turnId of ids([...toRead, ...leads])) {
        expect(except.has(turnId)).toBe(false)
        except.add(turnId)
      }
    }
    expect(except.size).toBe(59)
  })

  it('reads all of a few candidates, and still says what stands out', async () => {
    const turns = [turn(0), turn(1, searching), turn(2, { flagged: true }), turn(3, { read: true, dislikedAt: 100 })]
    turns.push(turn(4, { flagged: true, dislikedAt: 100, dislikeNote: ' Not "my"\norder ' }))
    const { toRead, leads } = await pick(turns, { count: 3 })
    expect(leads).toEqual([])
    expect(toRead.map(({ turnId, picked, why }) => `${turnId} ${picked}: ${why}`).sort()).toEqual([
      '0 random: Drawn at random',
      '1 random: Drawn at random. lookup was called 3 times in vain, with 3 different arguments: 3 failed',
      String.raw`4 disliked: A person marked it as bad, with the note "Not \"my\" order"`,
    ])
  })

  it('takes an earlier turn only for what has been learnt of it since', async () => {
    const asking = { sessionId: 'chat', question: 'Where is my order now?' }
    const turns = usual(60, (n) => [{ costUsd: 9 }, { dislikedAt: 150 }, { dislikedAt: 250 }, asking][n] ?? {})
    turns.push(turn('new', { ...asking, startTime: 4 * MINUTE, arrivedAt: 250 }))
    const { toRead } = await pick(turns, { arrivedAfter: 200 })
    expect(toRead.map(({ turnId, picked }) => `${turnId} ${picked}`)).toEqual([
      '2 disliked',
      '3 asked-again',
      'new random',
    ])
  })

  it('copes with no turn, no place, and turns of which nothing is known', async () => {
    const unknown = Object.fromEntries(
      'agent durationMs inputTokens outputTokens costUsd modelMs question answerLength'
        .split(' ')
        .map((key) => [key, null]),
    )
    expect(await pick([])).toEqual({ toRead: [], leads: [] })
    expect((await pick(mixed(60), { count: 0 })).toRead).toEqual([])
    expect((await pick([turn(0, unknown)], { count: 1 })).toRead).toEqual([
      { turnId: '0', picked: 'random', why: 'Drawn at random', question: null },
    ])
    for (const values of [unknown, { durationMs: 0, costUsd: 0, answerLength: 0, modelCalls: 0, ...using() }])
      expect((await pick(usual(60, () => values))).toRead.map(({ why }) => why)).toEqual(
        times(12, () => 'Drawn at random'),
      )
  })
})

describe('from the store', async () => {
  const stored = (trace, steps, options = {}) => agentTurn(steps, { trace, start: trace * MINUTE, ...options })
  const tools = await openTools([
    request([
      ...stored(1, [...times(3, (n) => call('search', { n }, [])), say('Nothing.')], { question: 'x'.repeat(900) }),
      ...stored(2, [fail('pay', {}, 'declined'), say('Sorry.'), user('That is not what I asked', 9000), say('Oh.')]),
      ...stored(3, [...times(8, () => call('search', {}, 'same')), say('Done.')]),
      ...stored(4, [call('lookup', {}, 1), say('Done.')], { agent: 'other', content: false }),
      span({ trace: 5, id: 1, name: 'GET /health' }),
    ]),
    request(stored(6, [say('Hello.')]), { 'service.name': 'elsewhere' }),
  ])
  afterAll(() => tools.close())
  const { telemetry } = tools
  const features = (more = {}) => telemetry.history.features({ project: 'shop', limit: 100, arrivedAfter: 0, ...more })
  const picked = async (more = {}) =>
    ids((await pickTurns(telemetry, { ...REQUEST, project: 'shop', ...more })).toRead).sort()

  it("has the features of a project's agent turns", async () => {
    const [searched, complained, ...others] = await features()
    expect(searched).toMatchObject({
      question: 'x'.repeat(400),
      answerLength: 8,
      modelCalls: 4,
      modelMs: 400,
      flagged: false,
    })
    expect(whyOf(retries, [searched])).toEqual([expect.stringContaining('3 different arguments: 3 came back empty')])
    expect(complained).toMatchObject({
      resumed: true,
      followUps: ['That is not what I asked'],
      calls: [{ failed: true }],
    })
    expect(others).toMatchObject([{ flagged: true }, { question: null, answerLength: null, followUps: [] }])
    expect(ids(await features({ limit: 2 }))).toEqual([3, 4].map(traceIdOf))
    expect(await features({ project: 'none' })).toEqual([])
  })

  it('leaves out other agents, earlier arrivals, open turns and what has been read', async () => {
    const body = JSON.stringify(request(stored(7, [call('lookup', {}, 1)], { root: false })))
    await tools.app.request('/v1/traces', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
    await tools.engine.drain()
    expect((await telemetry.reads.turn(traceIdOf(7))).turn.closed).toBe(false)

    expect(await picked()).toEqual([1, 2, 4].map(traceIdOf))
    expect(await picked({ agent: 'other' })).toEqual([traceIdOf(4)])
    expect(await picked({ arrivedAfter: Date.now() + MINUTE })).toEqual([])
    const reading = {
      project: 'shop',
      turnId: traceIdOf(1),
      picked: 'random',
      pickedAt: 0,
      readAt: 0,
      judged: false,
    } as const
    await telemetry.investigations.saveReadings([reading], [])
    expect(await picked()).toEqual([2, 4].map(traceIdOf))
  })

  it('takes a flagged turn once a person calls it bad', async () => {
    const label = { project: 'shop', turnId: traceIdOf(3), name: 'helpful', author: 'ana' }
    await telemetry.labels.set({ ...label, good: true, note: 'Fine' })
    expect(await picked()).not.toContain(label.turnId)
    await telemetry.labels.set({ ...label, author: 'bo', good: false, note: 'Too slow' })
    expect((await pickTurns(telemetry, { ...REQUEST, project: 'shop' })).toRead[0]).toEqual({
      turnId: label.turnId,
      picked: 'disliked',
      why: 'A person marked it as bad, with the note "Too slow"',
      question: 'Can you help?',
    })
  })
})
