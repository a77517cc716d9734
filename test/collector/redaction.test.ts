import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { createRedactor } from '../../collector/redaction/redactor.ts'
import { saltIn } from '../../collector/redaction/salt.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, keyValues, request, say, span, times } from '../support/traces.ts'

// Put together here, so that no scanner takes this file for a leak.
const tail = (length, seed = 'a1B2') => seed.repeat(length).slice(0, length)
const KEY = `sk-ant-${tail(40)}`
const PEM = ['-----BEGIN RSA PRIVATE', 'KEY-----\nMIIEow+/IB\nAAKCAQ==\n-----END RSA PRIVATE', 'KEY-----'].join(' ')

function redactorFor(redact) {
  const [items, slow] = [new Map(), []]
  const workspace = { collection: async () => ({ items, put: async (key, value) => items.set(key, value) }) }
  const settings = parseConfig({ redact }).redact
  const redactor = createRedactor({
    salt: saltIn(workspace),
    settings: () => settings,
    onSlow: (name) => slow.push(name),
  })
  onTestFinished(redactor.close)
  const attributes = async (sent) =>
    (await redactor.redact(readRequest(request([span({ id: 1, attributes: sent })])).spans, false))[0].attributes
  return { ...redactor, slow, attributes, text: async (text) => (await attributes({ text })).text }
}
const short = (text) => text.replace(/\[redacted:([\w-]+):[g-v]{12}\]/g, '<$1>')

test.each([
  [`Use ${KEY}.`, 'Use <anthropic-key>.'],
  [`OPENAI_API_KEY=sk-proj-${tail(60)} run`, 'OPENAI_API_KEY=<openai-key> run'],
  [`sk-${tail(48)} hf_${tail(34)} AIza${tail(35)}`, '<api-key> <api-key> <google-key>'],
  [`AKIA${tail(16, 'A2')} ghp_${tail(36)} xoxb-${tail(24)}`, '<aws-key> <github-token> <slack-token>'],
  [`eyJ${tail(20)}.eyJ${tail(20)}.${tail(20)}`, '<jwt>'],
  [`authorization=Bearer%20th_${'a1'.repeat(24)}`, 'authorization=Bearer%20<tracehound-key>'],
  [`a\n${PEM}\nb`, 'a\n<private-key>\nb'],
  [PEM.slice(0, 48), '<private-key>'],
  [`curl -H "Authorization: Bearer ${tail(24)}"`, 'curl -H "Authorization: Bearer <credential>"'],
  ['postgres://shop:hunter2@db/orders', 'postgres://shop:<password>@db/orders'],
  ["{'password': 'open sesame'}", "{'password': '<credential>'}"],
  ['{"user": "a", "api_key" : "open \\"sesame", "n": 1.50}', '{"user": "a", "api_key" : "<credential>", "n": 1.50}'],
  [`{"cut": "one\\n${KEY} and`, '{"cut": "one\\n<anthropic-key> and'],
  [JSON.stringify([JSON.stringify({ pem: PEM })]), JSON.stringify([JSON.stringify({ pem: '<private-key>' })])],
  [`{"a": NaN, "password": "sesame\\u00e9"}`, '{"a": NaN, "password": "<credential>"}'],
])('a secret is replaced: %s', async (text, expected) => {
  const redactor = redactorFor({ secrets: true })
  const redacted = await redactor.text(text)
  expect(short(redacted)).toBe(expected)
  expect(await redactor.text(redacted)).toBe(redacted)
})

test.each([
  'The task-management-and-planning-board has a bearer instrument',
  'password = getpass()',
  '{"properties": {"password": {"type": "string"}}, "required": ["password", "email"], "next_page_token": "abc123def"}',
  '{"max_tokens": 12345678901234567890}',
  'http://localhost:8080/a@b',
])('other text stays: %s', async (text) => {
  expect(await redactorFor({ secrets: true }).text(text)).toBe(text)
})

test('bytes stay base64, and a value is secret by its key', async () => {
  const bytes = Buffer.from(JSON.stringify({ key: KEY })).toString('base64')
  const sent = { bytes, 'http.request.header.authorization': 'Token abc', 'gen_ai.usage.input_tokens': 12345 }
  const stored = await redactorFor({ secrets: true }).attributes(sent)
  expect(short(Buffer.from(stored.bytes, 'base64').toString())).toBe('{"key":"<anthropic-key>"}')
  expect(Object.values(stored).slice(1)).toEqual([expect.stringMatching(/^\[redacted:credential:/), 12345])
})

test('JSON stays valid, whatever a pattern matches', async () => {
  const redactor = redactorFor({ patterns: { any: '["\\\\,:{}1n]' } })
  await fc.assert(
    fc.asyncProperty(fc.json({ stringUnit: 'grapheme-ascii', maxDepth: 3 }), async (json) => {
      const [text] = Object.values(await redactor.attributes({ a: `[${json}, 1]` }))
      expect(short(JSON.parse(text).at(-1))).toBe('<any>')
    }),
  )
})

test('markers differ between data folders, so that they cannot be looked up', async () => {
  expect(await redactorFor({ secrets: true }).text(KEY)).not.toBe(await redactorFor({ secrets: true }).text(KEY))
})

test.each(['sk-', 'eyJ', 'eyJaaaaaaaa-', 'password=', 'Bearer ', '://a:', '-----BEGIN PRIVATE ', '"', '['])(
  'a megabyte of %s does not hang the patterns for secrets',
  async (unit) => {
    const text = unit.repeat(2 ** 20 / unit.length)
    expect(await redactorFor({ secrets: true }).text(text)).toBeTypeOf('string')
  },
)

test('a text on which a pattern is too slow is withheld whole, and the others are redacted', async () => {
  const redactor = redactorFor({ patterns: { mail: '(?i)\\w+@EXAMPLE\\.com', evil: '^(a+)+$' } })
  const stored = await redactor.attributes({ one: `${'a'.repeat(60)}!`, two: 'to b@example.com' })
  expect([Object.values(stored).map(short), redactor.slow]).toEqual([['<slow-pattern>', 'to <mail>'], ['evil']])
})

test('switched off, it touches nothing', async () => {
  const { spans } = readRequest(request([span({ id: 1, name: KEY })]))
  expect(await redactorFor(undefined).redact(spans, false)).toBe(spans)
})

test('a pattern that is no regular expression is an error of the config file', () => {
  expect(() => parseConfig({ redact: { patterns: { id: '(' } } })).toThrow(/Unterminated group.*redact\.patterns\.id/s)
})

test('no part of a span or log record keeps a secret, and loops are found as before', async () => {
  const server = await startTestServer({ config: { redact: { secrets: true, patterns: { customer: 'CUST-\\d+' } } } })
  onTestFinished(server.close)
  const both = `${KEY} CUST-77`
  const attributes = keyValues({ [both]: both })
  const nested = {
    kvlistValue: { values: [{ key: 'in', value: { arrayValue: { values: [{ stringValue: both }] } } }] },
  }
  const everywhere = span({ trace: 9, id: 1, name: both, error: both, traceState: both, attributes: { both } })
  const group = (scopes, items) => [
    {
      resource: { attributes: keyValues({ 'service.name': both }) },
      [scopes]: [{ scope: { name: both, version: both, attributes }, ...items }],
    },
  ]
  const leaky = {
    resourceSpans: group('scopeSpans', {
      spans: [{ ...everywhere, events: [{ name: both, attributes }], links: [{ attributes }] }],
    }),
    resourceLogs: group('scopeLogs', {
      logRecords: [{ body: nested, eventName: both, severityText: both, attributes }],
    }),
  }
  await server.send(leaky)
  await server.send(leaky, {}, '/api/import')
  const lookups = (trace, idOf) =>
    agentTurn(
      [
        ...times(6, (index) => call('get_customer', { id: `CUST-${idOf(index)}` }, `Is CUST-${idOf(index)}`)),
        say('Done.'),
      ],
      { trace },
    )
  await server.send(request([...lookups(1, () => 5), ...lookups(2, (index) => index)]))

  const exported = await (await fetch(`${server.url}/api/export`)).text()
  expect(exported).toContain('[redacted:customer:')
  expect(exported).not.toMatch(/sk-ant|CUST-/)
  expect(await server.sql('SELECT count(*) AS logs FROM logs')).toEqual([{ logs: 1 }])
  expect(await server.sql('SELECT turn_id[-1] AS turn, rule FROM findings')).toEqual([{ turn: '1', rule: 'tool-loop' }])
})
