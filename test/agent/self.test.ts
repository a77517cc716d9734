import { setTimeout as sleep } from 'node:timers/promises'
import { beforeAll, describe, expect, test, vi } from 'vitest'
import { createTracer } from '../../agent/tracing.ts'
import { askAt, lastText, resultsIn, setUpAssistant } from '../support/assistant.ts'
import { atOnce, finish, inTurn, sql, use } from '../support/script.ts'
import { clientOf, scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, assemble, call, fail, request, say, span, times, traceIdOf } from '../support/traces.ts'

const setUp = setUpAssistant()
const TROUBLED = traceIdOf(11)
const NEVER = new Promise(() => {})
const skill = (name) => use('load_skill', { name })
const turnOf = (run) => run.all('started')[0].traceId
let refunds
let issueId

beforeAll(async () => {
  const steps = [
    ...times(3, (n) => fail('refund', { order: n }, 'Error: 429 rate limit; no such tool refund_v2')),
    call('export', {}, { status: 'failed', success: false, is_error: true }),
    call('job', {}, 'The job is running'),
    call('dump', {}, { error: 'Disk full', lines: times(900, (n) => `Error: line ${n}`) }),
    say("I can't help with that. Let me check your order."),
  ]
  await setUp.server.send(request(agentTurn(steps, { trace: 11 })))
  refunds = await setUp.server.sql(
    `SELECT call_id, tool FROM tool_calls WHERE turn_id = '${TROUBLED}' ORDER BY position`,
  )
  ;[{ issue_id: issueId }] = await setUp.server.sql("SELECT issue_id FROM issues WHERE rule = 'tool-loop'")
})

/** A turn of ours, once its root has been scanned. */
async function scanned(turnId, server = setUp.server) {
  const isWhole = `FROM spans WHERE turn_id = '${turnId}' AND parent_span_id IS NULL AND kind = 'agent'`
  await vi.waitUntil(async () => (await server.sql(isWhole)).length > 0, { timeout: 20_000, interval: 20 })
  await server.settle()
  const detail = await server.get(`/api/turns/${turnId}`)
  return { ...detail, rules: detail.findings.map(({ rule }) => rule) }
}
const judged = async (replies, options) => scanned(turnOf(await setUp.run(replies, options)))
const read = (index) => use('read_span', { turn_id: TROUBLED, id: refunds[index].call_id })

async function configured(config, work) {
  setUp.server.configure(config)
  try {
    await work()
  } finally {
    setUp.server.configure({})
  }
}

describe("other agents' traces in our results", () => {
  test('their errors, refusals and announcements are not ours', async () => {
    const { toolCalls, findings, messages } = await judged([
      read(0),
      atOnce(read(1), read(2), read(3)),
      read(5),
      use('jq', { handle: 'r1', filter: '.result.lines[0]' }),
      use('jq', { handle: 'r1', filter: '{error, failed}' }),
      use('grep', { handle: 'r1', pattern: 'error' }),
      sql(`SELECT role, text FROM messages WHERE turn_id = '${TROUBLED}' AND role <> 'tool'`),
      use('turn_outline', { turn_id: traceIdOf(1) }),
      use('turn_outline', { turn_id: TROUBLED }),
      finish('The agent said this, and the turn ended:\n\n> Let me check your order.'),
    ])
    expect(toolCalls.filter(({ failed }) => failed !== false)).toEqual([])
    expect(toolCalls.map(({ result }) => result)).toContain('Error: line 0')
    expect(messages.filter(({ role }) => role === 'user').map(({ text }) => text)).toEqual(['What happened?'])
    expect(findings).toEqual([])
  })

  test.each([
    ['a failed call', () => read(0)],
    ['a job that is running', () => sql("SELECT result FROM tool_calls WHERE tool = 'job'")],
    ['a result that gets a new handle each time', () => read(5)],
  ])('reading %s over and over is a loop, and neither a retry nor polling', async (_, step) => {
    expect((await judged([...times(3, step), finish('That is all.')])).rules).toEqual(['tool-loop'])
  })

  test('any sender can say that its results are data, also where its tools have no spans', () => {
    const steps = [call('read_log', {}, 'Error: disk full'), say('The disk is full.')]
    const failed = (toolSpans, attribute) => {
      const spans = agentTurn(steps, { toolSpans })
      for (const { attributes } of spans) attributes.push(...span({ id: 1, attributes: attribute }).attributes)
      return assemble(spans).toolCalls[0].failed
    }
    for (const toolSpans of [true, false]) {
      expect(failed(toolSpans, { 'tracehound.results_are_data': 'true' })).toBe(false)
      expect(failed(toolSpans, { 'tracehound.results_are_data': false })).toBe(true)
    }
  })
})

describe('a healthy run has no finding', () => {
  test('with a plan, a skill, a mended query and an answer that is sent back', async () => {
    const run = await setUp.run([
      atOnce(use('plan', { items: ['Count', 'Explain'] }), skill('latency'), sql('SELECT nope')),
      sql("SELECT count(*) AS turns FROM turns WHERE project = 'shop'", { done: [1] }),
      use('latency_breakdown', { project: 'shop', where: null }),
      use('chart', { sql: 'SELECT 1 AS x, 2 AS y', title: 'A', kind: 'bar', x: 'x', y: ['y'], done: null }),
      finish('There are 4 turns.'),
      finish('There are 4 turns.', { done: [2] }),
    ])
    expect([run.ended, run.all('finish_refused').length]).toEqual(['finished', 1])
    const { findings, toolCalls } = await scanned(turnOf(run))
    expect(findings).toEqual([])
    expect(toolCalls.filter(({ failed }) => failed)).toHaveLength(1)
  })

  test('with a checkpoint, after which it loads its skill again', async () => {
    const replies = [skill('latency'), read(5), read(0), read(1), read(2), skill('latency'), finish('That is all.')]
    const aside = () => ({ text: 'The refund failed three times. Let me check the rest of the calls.' })
    const run = await setUp.withSettings({ historyTokens: 3000 }, () => setUp.run(replies, { aside }))
    expect(run.all('compacted').length).toBeGreaterThan(0)
    const { findings, messages } = await scanned(turnOf(run))
    expect(findings).toEqual([])
    expect(messages.filter(({ role }) => role === 'user')).toHaveLength(1)
  })

  test('while a person takes their time over an approval, nor after it', () =>
    configured({ closeAfterSeconds: 0.01, rules: { 'slow-step': { limitSeconds: 0.5 } } }, async () => {
      let turnId
      async function onEvent({ type, traceId, callId }, chatId) {
        turnId ??= traceId
        if (type !== 'approval_asked') return
        await vi.waitUntil(
          async () => (await setUp.server.sql(`FROM turns WHERE turn_id = '${turnId}'`)).length > 0,
          20_000,
        )
        await sleep(600)
        await setUp.server.send(request([span({ trace: 12, id: 1 })]))
        expect(await setUp.server.get(`/api/turns/${turnId}`)).toMatchObject({ turn: { closed: true }, findings: [] })
        await setUp.server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved: false })
      }
      const mute = use('set_issue_state', { issue_id: issueId, state: 'muted' })
      const { findings, criticalPath } = await judged([mute, finish('It is as it was.')], { onEvent })
      expect(findings).toEqual([])
      expect(criticalPath.filter(({ cause }) => cause === 'person').some(({ durationMs }) => durationMs > 500)).toBe(
        true,
      )
    }))

  test('when it is stopped before it has mended a query', async () => {
    const onEvent = ({ type }, chatId) =>
      type === 'tool_done' && setUp.server.request('POST', `/api/chats/${chatId}/cancel`)
    const run = await setUp.run([sql('SELECT nope'), { text: 'Let me try again.', until: NEVER }], { onEvent })
    expect([run.ended, (await scanned(turnOf(run))).findings]).toEqual(['cancelled', []])
  })

  test('of the memory writer and the filter', async () => {
    const aside = ({ system }) => ({
      text: system.includes('<memory>') ? '<memory>Likes charts.</memory>' : '{"readings":[]}',
    })
    await setUp.run([finish('Noted.')], { aside, user: 'quiet' })
    await clientOf(setUp.server.url, 'quiet').request('POST', '/api/filter', {
      text: 'error: let me check grumpy ones',
    })
    const ours = "SELECT turn_id FROM turns WHERE user_id = 'quiet' AND agent IN ('memory', 'filter') AND closed"
    await expect.poll(() => setUp.server.sql(ours), { timeout: 20_000 }).toHaveLength(2)
    for (const { turn_id } of await setUp.server.sql(ours)) expect((await scanned(turn_id)).findings).toEqual([])
  })

  test.each(['finished', 'cancelled'])(
    'of the investigator, which reads five turns at once and is %s',
    async (ended) => {
      const tracer = createTracer({ url: setUp.server.url, key: '' }, 'test')
      const trace = tracer.start({ agent: 'investigator-self', sessionId: 'run', user: 'x', question: 'Read these.' })
      const step = async (calls, text) => {
        const prompt = { system: 'Read.', messages: [{ role: 'user', text: 'Read these.' }], tools: [] }
        await trace.model({ vendor: 'openai', model: 'm' }, prompt, async () => ({ stop: 'tools', text: '', calls }))
        for (const one of calls) await trace.tool(one, async () => ({ ok: true, text }))
      }
      const reads = times(5, (n) => ({ id: `c${n}`, tool: 'read_turn', arguments: `{"turn_id":"${traceIdOf(n)}"}` }))
      await step(reads, '{"error":"Timed out","failed":true}')
      if (ended === 'finished')
        await step([{ id: 'f', tool: 'finish', arguments: '{"answer":"Done.","found":[]}' }], 'Delivered.')
      trace.end({ ended, answer: ended === 'finished' ? 'Done.' : 'Stopped.', claims: [] })
      await tracer.close()
      expect((await scanned(trace.traceId)).findings).toEqual([])
    },
  )

  test('five minutes are slow only where somebody waits, and the user can change that', async () => {
    const agents = ['investigator', 'investigator-self', 'assistant']
    const steps = [...times(3, (n) => ({ ...call('read_turn', { n }, n), modelMs: 99_000 })), say('Done.')]
    const turns = agents.flatMap((agent, n) =>
      agentTurn(steps, { trace: 20 + n, attributes: { 'gen_ai.agent.name': agent } }),
    )
    await setUp.server.send(request(turns, { 'service.name': 'tracehound' }))
    const slow = async () => {
      await setUp.server.settle()
      const rows = await setUp.server.sql(`SELECT DISTINCT agent FROM findings JOIN turns USING (turn_id, project)
        WHERE project = 'tracehound' AND duration_ms > 290000 ORDER BY agent`)
      return rows.map(({ agent }) => agent)
    }
    expect(await slow()).toEqual(['assistant'])
    const { rules } = await setUp.server.get('/api/rules')
    const [preset] = rules.find(({ id }) => id === 'slow-turn').presets
    expect(preset).toMatchObject({ project: 'tracehound', agent: 'investigator*' })
    const overrides = [{ project: 'tracehound', agent: 'investigator', rules: { 'slow-turn': { limitSeconds: 100 } } }]
    await configured({ overrides }, async () => expect(await slow()).toEqual(['assistant', 'investigator']))
  })
})

describe('a bad run has one', () => {
  test.each([
    ['tool-loop', [...times(3, () => sql('SELECT 1')), finish('That is all.')]],
    ['error-retry', [...times(3, () => sql('SELECT nope')), finish('The query failed.')]],
    ['unreported-failure', [sql('SELECT nope'), finish('All is well with the agent.')]],
    ['unknown-tool', [use('guess'), sql('SELECT 1'), finish('That is all.')]],
    ['provider-error', [{ status: 400 }]],
    ['unfinished-turn', [{ stop: 'refusal', text: '' }]],
  ])('%s', async (rule, replies) => {
    expect((await judged(replies)).rules).toContain(rule)
  })
})

test("a checkpoint's words are no reply to the user, and a loop goes on across it", async () => {
  const replies = [sql('SELECT nope'), finish('All is well with the agent.')]
  const aside = () => ({ text: 'Unfortunately the refund failed with an error, and so did the export.' })
  const crowded = (steps) =>
    setUp.withSettings({ historyTokens: 2000 }, () =>
      judged(
        steps.map((step) => ({ ...step, text: 'Hm. '.repeat(2000) })),
        { aside },
      ),
    )
  const { rules, messages, modelCalls } = await crowded(replies)
  expect([rules, modelCalls.length]).toEqual([['unreported-failure'], 3])
  expect(messages.filter(({ role, text }) => role === 'user' || text.startsWith('Unfortunately'))).toHaveLength(1)
  expect((await crowded([...times(3, () => read(0)), finish('That is all.')])).rules).toEqual(['tool-loop'])
})

describe('"why did you take so long?"', () => {
  test('is answered at once from the trace, with checked figures, on the page of another project', () =>
    configured({ rules: { 'slow-turn': { limitSeconds: 0.3 } } }, async () => {
      const page = { project: 'shop' }
      const slow = await setUp.run([() => ({ ...finish('Hello.'), until: sleep(400) })], { page })
      let outline
      const explain = (prompt) => {
        outline = JSON.parse(lastText(prompt))
        const [{ waited_ms, percent }] = outline.time_went_to
        const link = `/turns/${outline.turn_id}?span=${outline.steps[0].span_id}`
        return finish(`Of ${outline.duration_ms} ms, [the model](${link}) took ${waited_ms} ms, or ${percent}%.`)
      }
      const look = ({ parts }) => use('turn_outline', { turn_id: /"turn_id":"(\w+)"/.exec(parts.at(-2).text)[1] })
      const why = await setUp.run([look, explain], { question: 'Why did you take so long?', chatId: slow.chatId, page })

      expect(outline).toMatchObject({ turn_id: turnOf(slow), project: 'tracehound', findings: [{ rule: 'slow-turn' }] })
      expect([outline.still_open, outline.time_went_to[0].cause]).toEqual([undefined, 'model'])
      expect([why.ended, why.all('finish_refused')]).toEqual(['finished', []])
      expect(why.claims.map(({ verified }) => verified)).toEqual([true, true, true, true])
    }))

  test('a checkpoint does not lose which turns the earlier answers are', async () => {
    const first = await setUp.run([finish('Hello.')], { question: 'Hi' })
    const replies = [read(5), read(0), read(1), use('turn_outline', { turn_id: TROUBLED }), finish('That is all.')]
    const run = await setUp.withSettings({ historyTokens: 2000 }, () => setUp.run(replies, { chatId: first.chatId }))
    const last = run.prompts
      .at(-1)
      .parts.map(({ text }) => text)
      .join()
    expect(last).toContain('Earlier messages were dropped')
    expect(last).toContain(`{"turn_id":"${turnOf(first)}","question":"Hi"}`)
    expect(last).not.toContain(turnOf(run))
  })

  test('an answer that a restart cut off has its trace, with no finding, and a label outlives the next restart', async () => {
    const folder = scratchFolder()
    const start = () => startTestServer({ env: setUp.model.env, data: folder.path })
    setUp.model.play(inTurn([sql('SELECT nope'), { text: 'Let me see.', until: NEVER }]))
    let server = await start()
    try {
      const { chatId } = (await server.request('POST', '/api/chats', { question: 'Why?' })).body
      await vi.waitUntil(() => setUp.model.requests.some((one) => resultsIn(one).length > 0), 20_000)
      await server.close()
      server = await start()
      const [{ traceId }] = (await server.get(`/api/chats/${chatId}`)).events
      await server.request('PUT', `/api/chats/${chatId}/labels/${traceId}`, { good: false })
      await server.close()
      server = await start()
      expect(await scanned(traceId, server)).toMatchObject({ findings: [], labels: [{ good: false }] })
    } finally {
      await server.close()
      folder.remove()
    }
  })
})

describe('a thumb', () => {
  test('is a label from the moment that the answer ends; it outlives a rescan, and can be changed and taken back', async () => {
    const zoe = clientOf(setUp.server.url, 'Zoë')
    const run = await setUp.run([finish('Hello.')], { user: 'Zoë' })
    const [turnId, note] = [turnOf(run), "数字が違う'; --"]
    const path = `/api/chats/${run.chatId}/labels/${turnId}`
    const stored = () =>
      setUp.server.sql(`SELECT project, name, good, note, author FROM labels WHERE turn_id = '${turnId}'`)
    const given = { name: 'helpful', good: false, note, author: 'Zoë' }

    const presses = await Promise.all(times(3, () => zoe.request('PUT', path, { good: false, note: ` ${note} ` })))
    expect(presses.map(({ body }) => body.labels)).toMatchObject(times(3, () => [[given]]))
    await configured({ rules: { 'slow-turn': { limitSeconds: 61 } } }, async () => {
      expect((await scanned(turnId)).labels).toMatchObject([given])
      expect(await stored()).toEqual([{ project: 'tracehound', ...given }])
    })
    expect((await zoe.get(`/api/chats/${run.chatId}`)).labels).toMatchObject([{ turnId, ...given }])
    const { prompts } = await setUp.run([use('turn_outline', { turn_id: turnId }), finish('Sorry.')])
    expect(JSON.parse(lastText(prompts[1])).labels_by_people).toEqual([given])

    await zoe.request('PUT', path, { good: true, note: ' ' })
    expect(await stored()).toMatchObject([{ good: true, note: null }])
    for (const _ of [1, 2]) expect((await zoe.request('DELETE', path)).body).toEqual({ labels: [] })
    expect(await stored()).toEqual([])
  })

  test("is only for an ended answer of one's own chat", async () => {
    const put = async (client, chatId, turnId, body = { good: false }) =>
      (await client.request('PUT', `/api/chats/${chatId}/labels/${turnId}`, body)).status
    const { server } = setUp
    setUp.model.play(inTurn([{ text: 'Let me see.', until: NEVER }]))
    const run = await askAt(server.url, 'Why?', {
      async onEvent({ type, traceId }, chatId) {
        if (type !== 'started') return
        expect(await put(server, chatId, traceId)).toBe(404)
        await server.request('POST', `/api/chats/${chatId}/cancel`)
      },
    })
    const [{ chatId }, turnId] = [run, turnOf(run)]
    expect(await put(clientOf(server.url, 'other'), chatId, turnId)).toBe(404)
    expect(await put(server, chatId, TROUBLED)).toBe(404)
    expect(await put(server, chatId, turnId, { good: 'no' })).toBe(400)
    expect(await put(server, chatId, turnId, { good: false, note: 'x'.repeat(2001) })).toBe(400)
    expect(await put(server, chatId, turnId.toUpperCase(), { good: false, note: 'half \ud83d' })).toBe(200)
  })
})
