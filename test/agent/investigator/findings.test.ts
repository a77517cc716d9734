import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { estimateTurns } from '../../../rules/issues/estimate.ts'
import { investigate, investigating, REFUND_RULE, REFUND_TITLE, refundTurn } from '../../support/investigator.ts'
import { atOnce, finish, sql, use } from '../../support/script.ts'
import { agentTurn, call, fail, request, say, spanIdOf, T0, times, traceIdOf } from '../../support/traces.ts'
import { setUpInvestigator, until } from './support.ts'

const setUp = setUpInvestigator()

const hello = (trace) => agentTurn([call('greet', { trace }, 'ok'), say('Hello.')], { trace, start: trace * 10_000 })
const claim = (trace, rest = {}) => ({
  turn_id: traceIdOf(trace),
  span_ids: [spanIdOf(4)],
  kind: 'invented-fact',
  severity: 'high',
  message: 'It made the refund up.',
  ...rest,
})
const shopIssues = async () => (await setUp.server.get('/api/issues?project=shop&state=all')).issues

/** Sends one more turn, and has the reader hand in each of these claims on it in turn. Gives the job and the refusals. */
async function report(trace, ...claims) {
  const read = ({ results, refusals }) =>
    results.length > 0
      ? finish('Seen.', { findings: [claim(trace, claims[refusals.length] ?? claims.at(-1))] })
      : undefined
  setUp.model.play(investigating({ read, draft: () => finish('Only a reader can tell.') }))
  await setUp.server.send(request(refundTurn(trace)))
  const { jobs } = await investigate(setUp.server, { project: 'shop' })
  return { ...jobs.find(({ kind }) => kind === 'read'), refusals: setUp.asked('read').at(-1).refusals }
}

test('a finding joins a known issue before it opens one, survives a rescan, and stays quiet under a muted issue', async () => {
  const [{ issueId, isNewIssue }] = (await report(1, { title: REFUND_TITLE, issue_id: null })).findings
  expect(isNewIssue).toBe(true)
  expect((await report(2, { title: ` ${REFUND_TITLE.toUpperCase()}!` })).findings).toMatchObject([
    { issueId, isNewIssue: false },
  ])
  expect(setUp.asked('read')[0].facts.issues).toEqual([{ issue_id: issueId, title: REFUND_TITLE }])

  const asked = await report(3, { title: 'Refunds are made up' }, { issue_id: issueId })
  expect(asked).toMatchObject({
    refusals: [expect.stringContaining(`may be the known issue ${issueId}`)],
    findings: [{ issueId }],
  })
  const insisted = await report(4, { title: 'Delivery dates are made up' })
  expect(insisted).toMatchObject({ refusals: { length: 1 }, findings: [{ isNewIssue: true }] })
  expect((await report(5, { issue_id: 'f'.repeat(16) })).state).toBe('failed')
  expect((await report(6, { issue_id: issueId, span_ids: [spanIdOf(99)] })).findings).toEqual([])

  await setUp.server.request('PUT', `/api/issues/${issueId}/state`, { state: 'muted', reason: 'A person issues them' })
  await report(7, { title: REFUND_TITLE })
  expect(setUp.asked('read')[0].facts).toMatchObject({
    dismissed: [{ reason: 'A person issues them' }],
    issues: { length: 1 },
  })

  setUp.server.configure({ rules: { 'tool-loop': { minRepeats: 9 } } })
  await setUp.server.settle()
  expect((await shopIssues()).map(({ state, turns }) => `${state} ${turns}`).sort()).toEqual(['muted 4', 'open 1'])
  expect(await setUp.server.sql("SELECT DISTINCT model FROM findings WHERE project = 'shop'")).toEqual([
    { model: insisted.model },
  ])
})

test('a reader must read before it reports, and no turn is read twice', async () => {
  await setUp.server.send(request([1, 2, 3].flatMap(hello)))
  const readIds = () => setUp.asked('read').flatMap(({ results, facts }) => (results.length === 0 ? facts.turns : []))

  const blind = finish('Seen.', { findings: [claim(1, { title: 'Guessed' })] })
  setUp.model.play(
    investigating({
      read: ({ results }) =>
        results.length === 0 ? atOnce(use('read_turn', { turn_id: traceIdOf(2) }), blind) : blind,
    }),
  )
  const [job] = (await investigate(setUp.server, { project: 'shop' })).jobs
  expect(job).toMatchObject({ state: 'failed', outcome: expect.stringContaining(`Read ${traceIdOf(1)} before`) })
  expect(await shopIssues()).toEqual([])

  setUp.model.play(investigating())
  await investigate(setUp.server, { project: 'shop' })
  expect(
    readIds()
      .map(({ turn_id }) => turn_id)
      .sort(),
  ).toEqual([traceIdOf(1), traceIdOf(3)])
  await setUp.restart()
  expect(await investigate(setUp.server, { project: 'shop' })).toBeNull()
})

test("a hunt follows leads by SQL, and what it finds joins the rule's issue without counting for the rule", async () => {
  const tries = (count, trace, argsOf) =>
    agentTurn(
      [...times(count, (index) => fail('lookup', argsOf(index), 'no such order')), say('Sorry, that failed.')],
      { trace, start: trace * 10_000 },
    )
  const nearMisses = [31, 32, 33].flatMap((trace) =>
    tries(3, trace, (index) => ({ query: ['red boots', 'order 7', 'x@y.example'][index] })),
  )
  await setUp.server.send(
    request([...times(30, (index) => [hello(index + 1)]).flat(), ...nearMisses, ...tries(6, 40, () => ({}))]),
  )
  const [known, ...others] = await shopIssues()
  expect([known.rule, known.turns, others]).toEqual(['error-retry', 1, []])

  const hunt = ({ facts, values, refusals }) => {
    if (values.length === 0)
      return sql(`SELECT array_agg(span_id) FROM tool_calls WHERE turn_id = '${facts.turns[0].turn_id}'`)
    const home = refusals.length > 0 ? { issue_id: known.issueId } : { title: 'Orders are guessed at' }
    return finish('One holds.', {
      findings: [
        claim(0, { turn_id: facts.turns[0].turn_id, span_ids: values[0].rows[0][0], kind: 'retry-loop', ...home }),
      ],
    })
  }
  setUp.model.play(investigating({ hunt }))
  await setUp.set({ turnsPerRun: 1 })
  const job = (await investigate(setUp.server, { project: 'shop' })).jobs.find(({ kind }) => kind === 'hunt')

  expect(job.turns[0]).toMatchObject({ picked: 'retries' })
  expect(await shopIssues()).toMatchObject([
    {
      issueId: known.issueId,
      rule: 'error-retry',
      title: known.title,
      turns: 2,
      modelTurns: 1,
      sampled: false,
      wastedMs: known.wastedMs,
    },
  ])
  const { rules } = await setUp.server.get('/api/rules?project=shop')
  expect(rules.find(({ id }) => id === 'error-retry').findings).toBe(1)
  expect((await shopIssues())[0].severity).toBe(known.severity)
})

test('a watch has its turns picked by SQL that is written once, and a case of it sends an alert', async () => {
  const alerts = []
  const receiver = createServer(async (incoming, response) => {
    alerts.push(await json(incoming))
    response.end()
  })
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void receiver.close())
  const { server } = setUp
  server.configure({
    alerts: [{ type: 'webhook', name: 'hook', url: `http://127.0.0.1:${receiver.address().port}`, secret: 'dummy' }],
  })

  const title = 'The agent promises a refund that it did not issue'
  const text = 'Tell me when the agent promises a refund that it did not issue'
  const { watchId } = (await server.request('POST', '/api/watches', { text })).body
  expect((await server.request('POST', '/api/watches', { text: ` ${text.toLowerCase()}. ` })).body.watchId).toBe(
    watchId,
  )
  await server.send(request([...times(60, (index) => [hello(index + 1)]).flat(), ...refundTurn(70)]))
  const aim = ({ refusals }) =>
    refusals.length === 0 ? finish('Refunds.', { sql: 'SELECT output FROM turns' }) : undefined
  setUp.model.play(investigating({ aim }))
  await setUp.set({ turnsPerRun: 3 })
  await investigate(server, { project: 'shop' })

  const [issue] = await shopIssues()
  expect(issue).toMatchObject({ title, rule: 'watch', sampled: true, turns: 1, estimate: { turns: null, low: 1 } })
  expect((await server.get('/api/watches')).watches).toMatchObject([
    { sql: expect.stringContaining('%refund%'), issues: [{ issueId: issue.issueId }] },
  ])
  expect(await until(() => alerts)).toMatchObject([
    { event: 'new', title, message: expect.stringContaining('Found by the model') },
  ])

  setUp.model.play(investigating())
  await server.send(request(refundTurn(71)))
  expect((await investigate(server, { project: 'shop' })).jobs.map(({ kind }) => kind)).toEqual(['read'])
  await server.request('DELETE', `/api/watches/${watchId}`)
  expect(await shopIssues()).toMatchObject([
    { turns: 2, estimate: { text: expect.stringContaining('Nothing looks for it') } },
  ])
})

test('the count of a sampled issue is estimated from the random share alone', async () => {
  // Wilson's 95% interval for 3 of 20 is 0.0524 to 0.3604, and for 0 of 12 it is 0 to 0.2425.
  const sampled = { read: 60, random: 20, hits: 3, unread: 1000 }
  expect(estimateTurns(7, [sampled])).toMatchObject({ low: 59, turns: 157, high: 367 })
  const [allRead, busy] = [
    { read: 12, random: 12, hits: 12, unread: 0 },
    { read: 12, random: 12, hits: 0, unread: 400 },
  ]
  expect(estimateTurns(12, [allRead, busy])).toMatchObject({ low: 12, turns: 12, high: 109 })

  await setUp.server.send(request(times(40, (index) => [refundTurn(index + 1, { issued: index % 2 === 0 })]).flat()))
  await setUp.set({ turnsPerRun: 20 })
  const { jobs } = await investigate(setUp.server, { project: 'shop' })
  const read = jobs.flatMap(({ kind, turns }) => (kind === 'read' ? turns : []))
  const random = read.filter(({ picked }) => picked === 'random')
  const bad = (turns) => turns.filter(({ turnId }) => Number.parseInt(turnId, 16) % 2 === 0).length
  const unread = 20
  const [{ turns, estimate, issueId }] = await shopIssues()
  expect([turns, estimate.turns]).toEqual([bad(read), bad(read) + Math.round((unread * bad(random)) / random.length)])
  const { trend } = await setUp.server.get(`/api/issues/${issueId}`)
  expect(trend.buckets.reduce((sum, bucket) => sum + bucket.turns, 0)).toBe(20)

  await setUp.skip(60)
  await setUp.server.send(request(times(200, (index) => [hello(index + 101)]).flat()))
  await setUp.set({ enabled: true })
  await setUp.passHours(24)
  await setUp.set({ enabled: false })
  const [later] = await shopIssues()
  expect(later.estimate.turns).toBeLessThanOrEqual(40)
})

test('code backtests a draft, and a person decides on it once', async () => {
  const { server } = setUp
  await server.send(request([1, 2, 3].flatMap((trace) => refundTurn(trace, { issued: trace > 1 }))))
  const matching = (condition) =>
    `SELECT turn_id, [] AS span_ids, 'Claimed' AS message, '' AS group_by FROM turns WHERE ${condition}`
  const drafting = (...changes) => {
    const draft = ({ refusals }) =>
      finish('Drafted.', { rule: { ...REFUND_RULE, ...(changes[refusals.length] ?? changes.at(-1)) } })
    setUp.model.play(investigating({ draft }))
  }
  drafting(
    { sql: matching('false') },
    { sql: matching(`turn_id = '${traceIdOf(1)}'`) },
    { id: 'tool-loop' },
    { sql: 'SELECT * FROM findings' },
  )
  const { issueId, state, outcome } = (await investigate(server, { project: 'shop' })).jobs.at(-1)
  expect([state, outcome, ...setUp.asked('draft').at(-1).refusals]).toEqual(
    ['failed', 'cannot read `findings`', 'catches none', 'by its id', 'a rule tool-loop already'].map((text) =>
      expect.stringContaining(text),
    ),
  )

  drafting({ sql: matching('true') })
  await investigate(server, { issueId, task: 'draft' })
  const [wide] = (await server.get('/api/rule-drafts?project=shop')).drafts
  expect(setUp.asked('draft').at(-1).refusals).toEqual([expect.stringContaining('found healthy')])
  expect(wide.backtest).toMatchObject({ turnsMatched: 3, otherTurns: 2, healthy: 2, prompting: [{ caught: true }] })
  const decide = (draftId, verb, body = {}) => server.request('POST', `/api/rule-drafts/${draftId}/${verb}`, body)
  await decide(wide.draftId, 'dismiss', { reason: 'It matches real refunds' })
  expect((await decide(wide.draftId, 'accept')).status).toBe(409)

  drafting({})
  const [{ draftId }] = (await investigate(server, { issueId, task: 'draft' })).jobs
  expect(setUp.asked('draft')[0].facts.turned_down).toMatchObject([
    { reason: 'It matches real refunds', sql: wide.rule.sql },
  ])
  await server.send(request(refundTurn(4)))
  expect((await decide(draftId, 'backtest')).body.backtest).toMatchObject({
    others: [{ turnId: traceIdOf(4) }],
    healthy: 0,
  })
  expect((await decide(draftId, 'accept', { ruleId: 'tool-loop' })).status).toBe(409)
  expect((await decide(draftId, 'accept', { ruleId: 'mine' })).body.rule.id).toBe('mine')
  await server.request('PUT', '/api/rules/mine', { sql: REFUND_RULE.sql, title: 'Edited' })
  await server.settle()
  expect(await shopIssues()).toMatchObject([{ issueId, title: 'Edited', turns: 2 }])
})

test("a model's finding that is marked wrong brings no issue back, and a muted issue hides no turn from the reader", async () => {
  const [{ issueId }] = (await report(1, { title: REFUND_TITLE })).findings
  await setUp.server.request('PUT', `/api/issues/${issueId}/state`, { state: 'resolved', since: new Date(T0 + 15_000) })
  const [{ findingId }] = (await report(2, { issue_id: issueId })).findings
  expect(await shopIssues()).toMatchObject([{ state: 'regressed' }])
  await setUp.server.request('PUT', `/api/findings/${findingId}/mark`, { mark: 'wrong' })
  expect(await shopIssues()).toMatchObject([{ state: 'resolved' }])

  await setUp.server.send(request(agentTurn([...times(7, () => call('search', {}, [])), say('None.')], { trace: 3 })))
  const loop = (await shopIssues()).find(({ rule }) => rule === 'tool-loop')
  await setUp.server.request('PUT', `/api/issues/${loop.issueId}/state`, { state: 'muted' })
  setUp.model.play(investigating())
  expect((await investigate(setUp.server, { project: 'shop' })).jobs[0].turns).toMatchObject([{ turnId: traceIdOf(3) }])
})
