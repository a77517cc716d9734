import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { askAt, SHOP } from '../../support/assistant.ts'
import { investigate, investigating, jobOf, REFUND_RULE, REFUND_TITLE, refundTurn } from '../../support/investigator.ts'
import { startModelServer } from '../../support/model-server.ts'
import { finish, inTurn, sql } from '../../support/script.ts'
import { startTestServer } from '../../support/server.ts'
import { request, times, traceIdOf } from '../../support/traces.ts'
import { passHours, until, useOwnClock } from './support.ts'

let model
let server

useOwnClock()
beforeEach(async () => {
  model = await startModelServer('anthropic', investigating())
  server = await startTestServer({ env: model.env })
})
afterEach(async () => {
  await server.close()
  await model.close()
})

const ownSpans = async () => (await server.sql("SELECT count(*) AS n FROM spans WHERE project = 'tracehound'"))[0].n
const runs = async () => (await server.get('/api/investigator/runs')).runs

test('the assistant loops, a rule sees it, the investigator explains it by those spans, and all goes quiet', async () => {
  await server.request('PUT', '/api/investigator', { enabled: true })
  const query = sql('SELECT count(*) AS turns FROM turns WHERE project = \'none\'')
  // The investigator loops too, on a tool of its own, so that its trace opens a second issue that must start nothing.
  const explain = ({ values }) =>
    values.length >= 3 && values.length < 9 ? { calls: [{ tool: 'schema', args: { view: 'labels' } }] } : undefined
  model.play(investigating({ explain }, inTurn([...times(6, () => query), finish('There are none.')])))
  const [{ traceId }] = (await askAt(server.url, 'How many turns are there?')).all('started')

  const [{ issue_id: issueId }] = await until(() =>
    server.sql("FROM issues WHERE project = 'tracehound' AND rule = 'tool-loop' AND tool = 'run_sql' AND verdict IS NOT NULL"),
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

  const [own] = await until(() => server.sql(`FROM turns WHERE turn_id = '${reports[0].traceId}' AND closed`))
  await server.settle()
  expect(own).toMatchObject({ project: 'tracehound', agent: 'investigator-self' })
  expect(await server.sql("SELECT verdict FROM issues WHERE tool = 'schema' AND state = 'open'")).toEqual([{ verdict: null }])

  const before = [model.requests.length, await ownSpans(), (await runs()).length]
  for (const _day of [1, 2, 3]) await passHours(server, 24)
  await server.close()
  expect(model.requests).toHaveLength(before[0] as number)
  server = await startTestServer({ env: model.env, data: server.data })
  await passHours(server, 24)
  expect([model.requests.length, await ownSpans(), (await runs()).length]).toEqual(before)
})
