import { pino } from 'pino'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../../cli/config.ts'
import { startServer } from '../../../cli/server.ts'
import { SHOP } from '../../support/assistant.ts'
import { DUMMY_KEY, startModelServer } from '../../support/model-server.ts'
import { finish } from '../../support/script.ts'
import { clientOf, scratchFolder } from '../../support/server.ts'
import { holderOf, routesOf, wireInMemory } from './support.ts'

const error = { type: 'authentication_error', message: `Incorrect API key provided: ${DUMMY_KEY}.` }
const ECHOES = [
  { status: 401, body: { type: 'error', error } },
  { status: 400, body: `bad header "Authorization: Bearer%20${DUMMY_KEY}"` },
  { events: [{ type: 'error', error }] },
  { events: [`data: {broken ${DUMMY_KEY}\n\n`] },
]

test.each(['anthropic', 'openai', 'compatible'] as const)(
  "%s: the provider's key is in no log, trace or answer, also when the provider echoes it",
  async (format) => {
    const model = await startModelServer(format, () => finish('Hello.'))
    const folder = scratchFolder()
    const seen: string[] = []
    for (const level of ['error', 'warn', 'log'] as const) {
      const spy = vi.spyOn(console, level).mockImplementation((...parts) => void seen.push(JSON.stringify(parts)))
      onTestFinished(() => spy.mockRestore())
    }
    const log = pino({ level: 'trace' }, { write: (line) => seen.push(line) })
    const options = { host: '127.0.0.1', port: 0, grpcPort: 0, config: parseConfig({}) }
    const server = await startServer({ ...options, data: folder.path, log, env: model.env })
    onTestFinished(() => server.close().then(model.close).then(folder.remove))
    const [client, browser] = [clientOf(server.url), holderOf(server.url)]
    await client.send(SHOP)

    seen.push((await browser.ask('Hello?')).text)
    expect(JSON.stringify(model.headers)).toContain(DUMMY_KEY)
    for (const echo of ECHOES) {
      model.play(() => echo)
      const { ended, text } = await browser.ask('And now?')
      expect(ended.ended).toBe('error')
      seen.push(text)
    }
    model.play(() => ECHOES[0])
    seen.push((await browser.send('POST', '/api/filter', { text: 'grumpy customers' })).text)
    const { run } = (await browser.send('POST', '/api/investigator/runs', {})).body
    await vi.waitUntil(
      async () => (await browser.get(`/api/investigator/runs/${run.runId}`)).state !== 'running',
      20_000,
    )
    const failed = "SELECT 1 FROM spans WHERE project = 'tracehound' AND status = 'error' AND parent_span_id IS NULL"
    await vi.waitUntil(async () => (await client.sql(failed)).length >= ECHOES.length + 1, {
      timeout: 20_000,
      interval: 200,
    })

    const wired = await wireInMemory()
    for (const route of routesOf(wired.app).filter((one) => /^GET [^{*]+$/.test(one)))
      seen.push((await browser.send('GET', route.slice(4))).text)
    await wired.close()
    expect((await browser.send('GET', '/api/export')).text).toContain('Incorrect API key provided: [key]')
    expect(seen.filter((text) => text.includes(DUMMY_KEY.slice(6, 14)))).toEqual([])
  },
)
