import { expect, onTestFinished, test, vi } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openInMemory } from '../../cli/data-folder.ts'
import { createLog } from '../../cli/log.ts'
import { wire } from '../../cli/wiring.ts'
import { agentTurn, request, say, T0 } from '../support/traces.ts'

test('the metrics count what was taken, refused, scanned and spent', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: T0 + 60_000 })
  onTestFinished(() => void vi.useRealTimers())
  const config = parseConfig({ prices: { '*': { input: 1000, output: 5000 } } })
  const { app, engine, close } = await wire({ stores: await openInMemory(), config, log: createLog() })
  onTestFinished(close)
  const post = (body) =>
    app.request('/v1/traces', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
  async function scrape() {
    const response = await app.request('/metrics')
    expect(response.headers.get('content-type')).toContain('text/plain; version=0.0.4')
    const samples = (await response.text())
      .split(/^# HELP /m)
      .slice(1)
      .flatMap((family) => {
        const [help, type, ...lines] = family.trimEnd().split('\n')
        const [name] = help.split(' ')
        expect(type).toMatch(new RegExp(`^# TYPE ${name} (counter|gauge)$`))
        return lines.map((line) => new RegExp(`^(${name}(?:\\{.*\\})?) (\\S+)$`).exec(line).slice(1))
      })
    return Object.fromEntries(samples.map(([name, value]) => [name.replace('tracehound_', ''), Number(value)]))
  }

  const modelAttributes = { 'gen_ai.request.model': 'a "b"' }
  await post(JSON.stringify(request(agentTurn([say('Hello.')], { modelAttributes }), { 'service.name': 'tracehound' })))
  await post(JSON.stringify(request([...agentTurn([say('Hello.')], { trace: 2 }), { name: 'no id' }])))
  await post('{')
  vi.advanceTimersByTime(3000)
  expect(await scrape()).toMatchObject({
    spans_taken_total: 4,
    'spans_rejected_total{reason="malformed"}': 1,
    'requests_refused_total{reason="malformed"}': 1,
    'requests_refused_total{reason="overload"}': 0,
    ingest_queue_bytes: 0,
    scan_pending_turns: 2,
    scan_lag_seconds: 3,
    store_up: 1,
  })
  await engine.drain()
  const after = await scrape()
  expect(after).toMatchObject({ scan_pending_turns: 0, scan_lag_seconds: 0 })
  expect(Object.entries(after).filter(([name]) => name.startsWith('model_spend'))).toEqual([
    ['model_spend_today_usd{model="a \\"b\\""}', expect.closeTo(0.2)],
    ['model_spend_today_tokens{model="a \\"b\\"",direction="input"}', 100],
    ['model_spend_today_tokens{model="a \\"b\\"",direction="output"}', 20],
  ])
})
