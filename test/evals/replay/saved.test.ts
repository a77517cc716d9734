import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { promptFileOf, targetOf } from '../../../cli/replay/target.ts'
import { newReplayId } from '../../../store/replays.ts'
import { askAt } from '../../support/assistant.ts'
import { pathOf, tracehound } from '../../support/process.ts'
import { finish, inTurn, use } from '../../support/script.ts'
import { scratchFolder, startTestServer } from '../../support/server.ts'
import { agentTurn, call, request, say, span, times, traceIdOf, user } from '../../support/traces.ts'
import { inOrder, setUpReplays } from './support.ts'

const setUp = setUpReplays({ replay: { spanWaitSeconds: 30 } })
const folder = scratchFolder()
const turnId = traceIdOf(1)
const SEARCH = use('search', { q: 'boots' })
const NONE = { text: 'We have no boots.' }
const HANGING = { text: 'Let me think about it.', until: new Promise(() => undefined) }
const TALK = request(
  agentTurn([say('Hello.'), user('Any boots?'), ...times(8, () => call('search', { q: 'boots' }, [])), say('No.')]),
)

beforeAll(() => setUp.server.send(TALK))
afterAll(folder.remove)

const start = (body, server = setUp.server) => server.request('POST', '/api/replays', body)
async function replay(body, replies, server = setUp.server) {
  setUp.model.play(inOrder(replies))
  const { body: started } = await start(body, server)
  return vi.waitUntil(async () => {
    const saved = await server.get(`/api/replays/${started.replayId}`)
    return saved.state !== 'running' && saved
  }, 20_000)
}

describe('the API', () => {
  it('replays one request of a turn, and holds it to the rule that flagged it', async () => {
    const fixed = await replay({ turnId, exchange: 2, prompt: { text: 'Search once.' } }, [SEARCH, NONE])
    expect(fixed).toMatchObject({
      outcome: 'pass',
      recorded: { modelCalls: 9, toolCalls: 8, tokens: 1080, durationMs: 1300, findings: [{ rule: 'tool-loop' }] },
      trial: { checks: [{ label: 'tool-loop stays quiet' }], replay: { traceId: fixed.replayId, toolCalls: 1 } },
    })
    expect(setUp.model.requests[0].system).toBe('Search once.')
    expect(setUp.model.requests[0].parts.map(({ text }) => text)).toEqual(['Can you help?', 'Hello.', 'Any boots?'])
    expect((await replay({ turnId, exchange: 2 }, [...times(8, () => SEARCH), NONE])).outcome).toBe('fail')
    expect((await setUp.server.get(`/api/turns/${fixed.replayId}`)).isReplay).toBe(true)
  })

  it("replays a dataset's case with a stored prompt, and cannot tell of a rule that could not", async () => {
    const { request: send } = setUp.server
    await send('POST', '/api/datasets/boots/cases', { turnId, exchange: 2 })
    const caseId = `${turnId}-002`
    await send('PUT', '/api/datasets/boots/expectations', {
      ids: [caseId],
      expect: [{ type: 'rule', rule: 'slow-step' }],
    })
    for (const text of ['First.', 'Second.']) await send('POST', '/api/prompts/shop/versions', { text })
    const saved = await replay({ dataset: 'boots', caseId, prompt: { name: 'shop', version: 2 } }, [SEARCH, NONE])
    expect(setUp.model.requests[0].system).toBe('Second.')
    expect(saved).toMatchObject({
      outcome: 'unknown',
      trial: { why: expect.stringContaining('answers tools at once') },
    })
  })

  it.each([
    [{ turnId }, 400, /2 requests.*1\. Can you help\?.*2\. Any boots\?/s],
    [{ turnId, exchange: 3 }, 400, /none is number 3/],
    [{ turnId: traceIdOf(99) }, 404, /no turn/],
    [{ turnId: newReplayId() }, 400, /itself a replay/],
    [{ dataset: 'boots' }, 400, /not clear what/],
    [{ turnId, exchange: 1, prompt: { name: 'absent' } }, 404, /absent/],
    [{ turnId, exchange: 1, target: { type: 'http', url: 'agent' } }, 400, /begins with http/],
  ])('refuses with a reason, case %#', async (body, status, words) => {
    const answer = await start(body)
    expect([answer.status, `${answer.body.error} ${answer.body.hint}`]).toEqual([status, expect.stringMatching(words)])
  })

  it('runs no command, and takes no report for a turn of production', async () => {
    const proof = join(folder.path, 'ran')
    const target = { type: 'command', command: `echo > ${proof}` }
    expect((await start({ turnId, exchange: 1, target })).status).toBe(400)
    const report = { turnId, exchange: 1, run: { ended: 'answered', text: 'Hi', durationMs: 1 } }
    expect((await setUp.server.request('PUT', `/api/replays/${turnId}`, report)).status).toBe(400)
    expect(existsSync(proof)).toBe(false)
  })

  it('cancels one, keeps results over a restart, and bounds the traces', async () => {
    const options = { data: join(folder.path, 'data'), env: setUp.model.env, config: { replay: { keepTraces: 100 } } }
    let server = await startTestServer(options)
    await server.send(TALK)
    const done = await replay({ turnId, exchange: 1 }, [NONE], server)
    setUp.model.play(() => HANGING)
    const [cancelled, cutOff] = await Promise.all(times(2, () => start({ turnId, exchange: 1 }, server)))
    const { body } = await server.request('POST', `/api/replays/${cancelled.body.replayId}/cancel`)
    expect(body).toMatchObject({ state: 'cancelled', trial: null })
    await server.close()

    server = await startTestServer(options)
    expect(await server.get(`/api/replays/${done.replayId}`)).toEqual(done)
    expect((await server.get(`/api/replays/${cutOff.body.replayId}`)).state).toBe('cancelled')
    const statusOf = async (id) => (await server.request('GET', `/api/turns/${id}`)).status
    expect(await statusOf(done.replayId)).toBe(200)
    const later = times(100, () => span({ id: 1, traceId: newReplayId() }))
    await server.send(request(later))
    expect([await statusOf(later[0].traceId), await statusOf(done.replayId), await statusOf(turnId)]).toEqual([
      200, 404, 200,
    ])
    await server.close()
  })
})

describe('the assistant', () => {
  async function ask(args, approved, ...between) {
    setUp.model.play(inTurn([use('load_skill', { name: 'replay' }), use('replay', args), ...between, finish('Tried.')]))
    const onEvent = (event, chatId) =>
      event.type === 'approval_asked' &&
      setUp.server.request('PUT', `/api/chats/${chatId}/approvals/${event.callId}`, { approved })
    const run = await askAt(setUp.server.url, 'Try it again.', { onEvent })
    return { asked: run.all('approval_asked')[0], result: run.all('tool_done')[1] }
  }
  const count = async () => (await setUp.server.get('/api/replays')).replays.length

  it('replays once that is approved, and is given both sides', async () => {
    const { asked, result } = await ask({ turn_id: turnId, exchange: 2, prompt: { text: 'Once.' } }, true, SEARCH, NONE)
    expect(JSON.stringify(asked)).toMatch(/costs money.*Any boots.*Once\./)
    expect(JSON.parse(result.text)).toMatchObject({
      outcome: 'pass',
      replayed: { tool_calls: 1 },
      recorded: { tool_calls: 8 },
    })
  })

  it('shows the address before anything is sent, and cannot name a command', async () => {
    const [before, url] = [await count(), `${setUp.model.url}/agent?key=1`]
    const { asked } = await ask({ turn_id: turnId, exchange: 2, target: { type: 'http', url } }, false)
    expect(JSON.stringify(asked)).toContain(`Send this conversation to ${url}`)
    const command = await ask({ turn_id: turnId, exchange: 2, target: { type: 'command', command: 'true' } }, true)
    expect([command.asked, command.result.ok, await count()]).toEqual([undefined, false, before])
  })
})

describe('tracehound replay', () => {
  const run = (...args) => tracehound(['replay', turnId, '--exchange', '2', '--server', setUp.server.url, ...args])
  const fileOf = (content) => {
    writeFileSync(join(folder.path, 'prompt.md'), content)
    return join(folder.path, 'prompt.md')
  }

  it('prints both sides and the point of divergence', async () => {
    setUp.model.play(() => use('search', { q: 'boot' }))
    const { code, stdout } = await run()
    expect(stdout).toMatch(
      /search \{"q":"boots"\} → \[\] {2}×8.*tool-loop.*Replayed: diverged.*nearest {2}search \{"q":"boots"\}/s,
    )
    expect(code).toBe(0)
  })

  it('runs a command in its own process, and exits with 1 when a check fails', async () => {
    const command = `"${process.execPath}" "${pathOf('test/evals/replay/agent.mjs')}"`
    const { code, stdout } = await run('--command', command, '--prompt-file', fileOf('Search 7 times.'), '--json')
    expect(JSON.parse(stdout)).toMatchObject({
      outcome: 'fail',
      target: { type: 'command' },
      trial: { replay: { output: 'After 2 messages: Any boots?', toolCalls: 7 } },
    })
    expect(code).toBe(1)
  })

  it('reads a prompt as editors save it, and names the flag that is wrong', async () => {
    for (const encoding of ['utf8', 'utf16le'])
      expect((await promptFileOf({ promptFile: fileOf(Buffer.from('\ufeffOné\r\nTwo\r\n', encoding)) })).text).toBe(
        'Oné\nTwo',
      )
    expect(await promptFileOf({ skill: 'cost', promptFile: fileOf('---\nname: cost\n---\nCount.') })).toEqual({
      name: 'skill-cost',
      text: 'Count.',
    })
    await expect(promptFileOf({ promptFile: fileOf(' \n') })).rejects.toThrow('is empty')
    await expect(promptFileOf({ promptFile: folder.path })).rejects.toThrow('Cannot read')
    expect(() => targetOf({ url: 'agent' })).toThrow('--url: An address begins with')
  })
})
