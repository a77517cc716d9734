import { expect, test } from 'vitest'
import { askAt } from '../../support/assistant.ts'
import { investigate, investigating, REFUND_RULE, REFUND_TITLE, refundTurn } from '../../support/investigator.ts'
import { finish, inTurn, sql } from '../../support/script.ts'
import { request, times, traceIdOf } from '../../support/traces.ts'
import { setUpInvestigator, until } from './support.ts'

const setUp = setUpInvestigator('anthropic')

const ownSpans = async () =>
  (await setUp.server.sql("SELECT count(*) AS n FROM spans WHERE project = 'tracehound'"))[0].n

test('the assistant loops, a rule sees it, the investigator explains it by those spans, and all goes quiet', async () => {
  const { server, model } = setUp
  await setUp.set({ enabled: true })
  const query = sql("SELECT count(*) AS turns FROM turns WHERE project = 'none'")
  // The investigator loops too, on a tool of its own, so that its trace opens a second issue that must start nothing.
  const explain = ({ values }) =>
    values.length >= 3 && values.length < 9 ? { calls: [{ tool: 'schema', args: { view: 'labels' } }] } : undefined
  model.play(investigating({ explain }, inTurn([...times(6, () => query), finish('There are none.')])))
  const [{ traceId }] = (await askAt(server.url, 'How many turns are there?')).all('started')

  const [{ issue_id: issueId }] = await until(() =>
    server.sql(
      "SELECT * FROM issues WHERE project = 'tracehound' AND rule = 'tool-loop' AND tool = 'run_sql' AND verdict IS NOT NULL",
    ),
  )
  const repeated = await server.sql(
    `SELECT span_id FROM tool_calls WHERE turn_id = '${traceId}' AND tool = 'run_sql' ORDER BY position`,
  )
  const { reports } = await server.get(`/api/issues/${issueId}/investigation`)
  expect(repeated).toHaveLength(6)
  expect(reports).toHaveLength(1)
  expect(reports[0].evidence.spans.map(({ turnId, spanId }) => [turnId, spanId])).toEqual(
    repeated.map(({ span_id }) => [traceId, span_id]),
  )

  const [own] = await until(() => server.sql(`SELECT * FROM turns WHERE turn_id = '${reports[0].traceId}' AND closed`))
  await until(() => server.sql("SELECT * FROM turns WHERE agent = 'memory' AND closed"))
  await server.settle()
  expect(own).toMatchObject({ project: 'tracehound', agent: 'investigator-self' })
  expect(await server.sql("SELECT verdict FROM issues WHERE tool = 'schema' AND state = 'open'")).toEqual([
    { verdict: null },
  ])

  const activity = async () => [model.requests.length, await ownSpans(), (await setUp.runs()).length]
  const before = await activity()
  await setUp.passHours(24)
  await setUp.restart()
  await setUp.passHours(24)
  await setUp.restart()
  expect(await activity()).toEqual(before)
  expect(before[2]).toBe(1)
})

test('a failure that no built-in rule sees becomes a rule, which catches the next one with no model call', async () => {
  const { server, model } = setUp
  await server.send(request([1, 2, 3, 4, 5].flatMap((trace) => refundTurn(trace, { issued: trace > 2 }))))
  expect(await server.sql('SELECT * FROM findings')).toEqual([])

  const run = await investigate(server, { project: 'shop' })
  expect(run.jobs.map(({ kind, state }) => `${kind} ${state}`)).toEqual([
    'read done',
    'read done',
    'explain done',
    'draft done',
  ])
  expect(run.counts).toMatchObject({ turnsRead: 5, findings: 2, reports: 1, drafts: 1 })
  const [issue, ...others] = (await server.get('/api/issues?project=shop')).issues
  expect(others).toEqual([])
  expect(issue).toMatchObject({ title: REFUND_TITLE, rule: 'invented-fact', sampled: true, turns: 2, verdict: 'real' })

  const [draft] = (await server.get('/api/rule-drafts')).drafts
  expect(draft.backtest).toMatchObject({ turnsChecked: 5, turnsMatched: 2, otherTurns: 0 })
  expect(draft.backtest.prompting.map(({ turnId, caught }) => [turnId, caught])).toEqual([
    [traceIdOf(2), true],
    [traceIdOf(1), true],
  ])
  await server.send(request(refundTurn(6)))
  expect(await server.sql(`SELECT * FROM findings WHERE turn_id = '${traceIdOf(6)}'`)).toEqual([])

  const calls = model.requests.length
  expect((await server.request('POST', `/api/rule-drafts/${draft.draftId}/accept`, {})).body.state).toBe('accepted')
  await server.send(request([...refundTurn(7), ...refundTurn(8, { issued: true })]))
  await server.send(request(refundTurn(9), { 'service.name': 'another' }))

  expect(
    await server.sql(
      'SELECT right(turn_id, 1) AS turn, rule, (model IS NULL)::BOOLEAN AS by_rule, issue_id FROM findings ORDER BY ALL',
    ),
  ).toEqual(
    [
      ['1', 'invented-fact'],
      ['1', REFUND_RULE.id],
      ['2', 'invented-fact'],
      ['2', REFUND_RULE.id],
      ['6', REFUND_RULE.id],
      ['7', REFUND_RULE.id],
    ].map(([turn, rule]) => ({ turn, rule, by_rule: rule === REFUND_RULE.id, issue_id: issue.issueId })),
  )
  expect((await server.get(`/api/issues/${issue.issueId}`)).issue).toMatchObject({
    title: REFUND_RULE.title,
    rule: REFUND_RULE.id,
    sampled: false,
    estimate: null,
    turns: 4,
    modelTurns: 0,
    verdict: 'real',
  })
  expect(model.requests).toHaveLength(calls)
})
