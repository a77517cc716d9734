import { afterEach, describe, expect, test, vi } from 'vitest'
import type { Message } from '../../../agent/harness/provider.ts'
import { FORMATS } from '../../../agent/providers/adapter.ts'
import { DUMMY_KEY, startModelServer } from '../../support/model-server.ts'
import { atOnce, sql, use } from '../../support/script.ts'
import { extended, NEVER, QUESTION, sharedModel } from './support.ts'

const LONG_SYSTEM = 'Answer from the data, and say what is missing. '.repeat(120)
const ANSWER = { text: 'There were 3 turns — 三つ 🐕.' }

afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

describe.each(FORMATS)('%s', (format) => {
  const model = sharedModel(format)

  describe('replies', () => {
    test('streams text, and reports usage', async () => {
      const reply = await model.ask({ ...ANSWER, usage: { input: 120, output: 9 } })
      expect(reply).toMatchObject({
        ...ANSWER,
        calls: [],
        stop: 'end',
        usage: { input: 120, cacheRead: 0, cacheWrite: 0, output: 9 },
      })
      expect([reply.error, reply.warning]).toEqual([undefined, undefined])
      expect(reply.drafts.map(({ text }) => text)).toEqual(['There wer', 'There were 3 turns', ANSWER.text])
      expect(model.server.requests).toMatchObject([
        { model: 'scripted', system: 'Be brief.', tools: ['run_sql'], parts: [QUESTION] },
      ])
    })

    test('streams the arguments of several calls', async () => {
      const reply = await model.ask(atOnce({ text: 'Looking.' }, sql('SELECT 1'), sql('SELECT 2')))
      const calls = ['{"sql":"SELECT 1"}', '{"sql":"SELECT 2"}'].map((given) => ({ tool: 'run_sql', arguments: given }))
      expect(reply).toMatchObject({ text: 'Looking.', stop: 'tools', calls })
      expect(reply.drafts).toContainEqual({ text: 'Looking.', calls: [{ tool: 'run_sql', arguments: '{"sql"' }] })
      expect(reply.drafts.at(-1)).toEqual({ text: 'Looking.', calls })
    })

    test.each(['length', 'refusal'] as const)('stops for %s', async (stop) => {
      expect(await model.ask({ text: 'Well', stop })).toMatchObject({ text: 'Well', stop })
    })

    test('sends no tools and no system prompt where there are none', async () => {
      model.play(ANSWER)
      expect((await model.open()({ tools: [], system: '', maxOutputTokens: 5 })).stop).toBe('end')
      expect(model.bodies[0]).not.toHaveProperty('tools')
    })
  })

  describe('history', () => {
    test.each([true, false])('goes on after every kind of reply (native kept: %s)', async (keep) => {
      const replies = [
        atOnce({ text: 'Looking.' }, sql('SELECT 1'), sql('SELECT 2')),
        {},
        { text: ' \n' },
        use('run_sql', '{"sql": "SELECT'),
        use('functions.run sql!', ''),
        { ...use('run_sql', '{"sql": "SEL'), stop: 'length' as const },
        { stop: 'length' as const },
        ANSWER,
        sql('SELECT 3'),
        ANSWER,
      ]
      model.play(...replies)
      const ask = model.open()
      let messages = [QUESTION]
      const stops = []
      for (const _ of replies) {
        const reply = await ask({ messages, cacheKey: 'chat' })
        stops.push(reply.stop)
        messages = extended(messages, keep ? reply : { ...reply, native: undefined })
      }
      expect(stops).toEqual(['tools', 'end', 'end', 'tools', 'tools', 'length', 'length', 'end', 'tools', 'end'])
      expect(model.server.requests.at(-1).parts.filter(({ role }) => role === 'result')).toHaveLength(6)
    })

    test('takes whatever another model left', async () => {
      const calls = [
        { id: 'functions.run_sql:0', tool: 'run_sql', arguments: '[1]' },
        { id: 'functions.run_sql;0', tool: '', arguments: '{"limit": NaN}' },
        { id: 'x'.repeat(300), tool: 'запрос'.repeat(20), arguments: 'null' },
      ]
      const messages: Message[] = [
        { role: 'user', text: '' },
        { role: 'assistant', text: '', calls: [] },
        { role: 'user', text: 'Half a dog: \ud83d' },
        { role: 'assistant', text: 'One.', calls: [] },
        { role: 'assistant', text: '', calls },
        ...calls.map(({ id, tool }): Message => ({ role: 'tool', callId: id, tool, text: '', failed: true })),
      ]
      model.play(ANSWER)
      expect((await model.open()({ messages })).stop).toBe('end')
      const sent = model.server.requests[0].parts.filter(({ role }) => role === 'call')
      expect(sent.map(({ text }) => JSON.parse(text).invalid_json)).toEqual(calls.map((call) => call.arguments))
    })

    test('reads all of the last prompt from the cache, however much is added', async () => {
      model.play(sql('SELECT 0'), atOnce(...Array.from({ length: 15 }, (_, index) => sql(`SELECT ${index}`))), ANSWER)
      const ask = model.open()
      let [messages, before] = [[QUESTION], 0]
      for (let step = 0; step < 3; step++) {
        const untouched = structuredClone(messages)
        const reply = await ask({ system: LONG_SYSTEM, messages, cacheKey: 'a-long-key'.repeat(10) })
        expect(messages).toEqual(untouched)
        expect(reply.usage.cacheRead).toBe(before)
        before = reply.usage.input
        messages = extended(messages, reply)
      }
      expect(before).toBeGreaterThan(1500)
    })
  })

  describe('retries', () => {
    const overloaded = {
      anthropic: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
      openai: { type: 'error', code: 'server_error', message: 'Overloaded' },
      compatible: { error: { code: 503, message: 'Overloaded' } },
    }
    const lost = { text: 'A reply that is lost' }

    test.each([
      ['a 500', { status: 500 }],
      ['a 529', { status: 529 }],
      ['a rate limit', { status: 429 }],
      ["a proxy's error page", { status: 502, body: '<html>Bad Gateway</html>', headers: {} }],
      ['a broken connection', { ...lost, breaks: true }],
      ['a stream that ends early', { ...lost, events: (usual) => usual.slice(0, -3) }],
      ['an overload inside a stream', { ...lost, events: (usual) => [...usual.slice(0, -3), overloaded[format]] }],
      ['an event that is not JSON', { events: ['event: message_delta\ndata: {"a\n\n'] }],
    ])('after %s, starting the draft again', async (_, failure) => {
      const reply = await model.ask(failure, ANSWER)
      expect(reply).toMatchObject({ ...ANSWER, stop: 'end' })
      expect(reply.drafts.at(-4)).toEqual({ text: '', calls: [] })
      expect(model.bodies).toEqual([model.bodies[0], model.bodies[0]])
    })

    test('after a stream goes silent', async () => {
      model.play({ ...lost, until: NEVER })
      const reply = await model.open({ patience: { silenceMs: 150, attempts: 2 } })()
      expect(reply.error).toMatch(/sent nothing for 150 ms, after 2 attempts/)
    })

    test('four times at most', async () => {
      const reply = await model.ask({ status: 503 })
      expect(reply).toMatchObject({ stop: 'error', text: '', calls: [], usage: null })
      expect(reply.error).toMatch(/overloaded or failing \(503.*after 4 attempts/)
      expect(model.bodies).toHaveLength(4)
    })

    test("by the server's wait, in place of the backoff", async () => {
      model.play(
        { status: 429, headers: { 'retry-after-ms': '5' } },
        { status: 503, headers: { 'retry-after': new Date(0).toUTCString() } },
        ANSWER,
      )
      expect((await model.open({ patience: { firstWaitMs: 50_000 } })()).stop).toBe('end')
    })
  })

  describe('errors', () => {
    const cap = {
      type: 'rate_limit_error',
      message: 'No.',
      ...(format === 'anthropic'
        ? { details: { error_code: 'enforced_spend_limit_reached' } }
        : { code: 'insufficient_quota' }),
    }

    test.each([
      [{ status: 'overflow' }, 'overflow', /too long for scripted.*historyTokens/],
      [{ status: 413 }, 'overflow', /too long/],
      [{ status: 400 }, 'error', /refused the request \(400/],
      [{ status: 403 }, 'error', /denied access.*_API_KEY may use scripted/],
      [{ status: 404 }, 'error', /has no model scripted.*TRACEHOUND_MODEL/],
      [{ status: 429, body: { error: cap } }, 'error', /spend cap.*raise the cap/],
      [{ status: 429, headers: { 'retry-after': '600' } }, 'error', /limiting the rate.*Try again in 10/],
      [
        { status: 200, body: '<html>Welcome</html>', headers: { 'content-type': 'text/html' } },
        'error',
        /not answer with a stream.*_BASE_URL/,
      ],
    ] as const)('%j is not tried again', async (failure, stop, message) => {
      expect(await model.ask(failure)).toMatchObject({ stop, error: expect.stringMatching(message) })
      expect(model.bodies).toHaveLength(1)
    })

    test('a wrong path', async () => {
      expect((await model.open({ baseUrl: `${model.server.url}/token-1234` })()).error).toMatch(
        /:\d+ has no such route.*_BASE_URL/,
      )
    })

    test('nothing listening', async () => {
      const gone = await startModelServer(format)
      await gone.close()
      expect((await model.open({ baseUrl: gone.url })()).error).toContain(`Nothing is listening at ${gone.url}. Start`)
    })

    test('never hold a key, however the server echoes it', async () => {
      const { error } = await model.open({ key: 'wrong-5Hd8Jw3Nc6' })()
      expect(error).toMatch(/refused the key \(401: Incorrect API key provided: \[key\].*Set \w+_API_KEY/)
      const message = `Bearer%20${DUMMY_KEY} or ${DUMMY_KEY.slice(0, 12)}... or dum****8Zp1`
      for (const echo of [{ status: 500, body: message }, { events: [{ type: 'error', error: { message } }] }])
        expect((await model.ask(echo)).error).toContain('Bearer%20[key] or [key] or [key])')
    })

    test('a redirect does not take the key along', async () => {
      const other = await startModelServer(format)
      const reply = await model.ask({ status: 307, headers: { location: other.url } })
      await other.close()
      expect(reply.error).toMatch(/redirects elsewhere/)
      expect(other.headers).toEqual([])
    })
  })

  describe('cancelling', () => {
    test.each([
      ['inside a stream', { ...ANSWER, until: NEVER }],
      ['while waiting to retry', { status: 429, headers: { 'retry-after': '50' } }],
    ])('%s', async (_, reply) => {
      model.play(reply)
      const stop = new AbortController()
      const given = await model.open()({}, stop.signal, () => setImmediate(() => stop.abort()))
      expect([given.stop, given.error, model.bodies.length]).toEqual(['aborted', undefined, 1])
    })

    test('before the server has answered', async () => {
      const stop = new AbortController()
      model.server.play(() => {
        stop.abort()
        return NEVER
      })
      expect((await model.open()({}, stop.signal)).stop).toBe('aborted')
    })

    test('before it began', async () => {
      model.play(ANSWER)
      expect((await model.open()({}, AbortSignal.abort())).stop).toBe('aborted')
      expect(model.bodies).toEqual([])
    })
  })

  test("takes nothing from the process's environment", async () => {
    for (const vendor of ['OPENAI', 'ANTHROPIC']) {
      for (const name of ['API_KEY', 'ADMIN_KEY', 'AUTH_TOKEN', 'ORG_ID', 'PROJECT_ID'])
        vi.stubEnv(`${vendor}_${name}`, 'stray')
      vi.stubEnv(`${vendor}_BASE_URL`, `${model.server.url}/stray`)
      vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, 'x-stray: stray\nauthorization: Bearer stray\nx-api-key: stray')
      vi.stubEnv(`${vendor}_LOG`, 'debug')
    }
    const logs = (['debug', 'info', 'warn', 'error'] as const).map((level) => vi.spyOn(console, level))
    expect((await model.ask(ANSWER)).stop).toBe('end')
    expect(JSON.stringify(model.server.headers)).not.toContain('stray')
    for (const log of logs) expect(log).not.toHaveBeenCalled()
  })
})
