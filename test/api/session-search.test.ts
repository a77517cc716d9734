import { afterAll, beforeAll, expect, test } from 'vitest'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, fail, request, say, text, traceIdOf } from '../support/traces.ts'

/** As Python's json.dumps writes it. */
const dumps = (value) =>
  JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)

const TEXTS = ['Посылка', '我的订单在哪里', 'أين طلبي', '🌲', 'Café', 'İstanbul', 'ΟΔΟΣ', '한국어', 'Straße']
const SESSIONS = {
  said: [[say(TEXTS.join(' and '))]],
  decomposed: [[say(TEXTS.join(' and ').normalize('NFD'))]],
  result: [[call('read', {}, dumps({ note: TEXTS.join('\n') })), say('Done.')]],
  arguments: [[call('write', dumps({ body: dumps(TEXTS.map((one) => one.normalize('NFD'))) }), 'ok'), say('Done.')]],
  signs: [[say(`50% off_peak, it's "fine": C:\\temp (a.b*)`)]],
  'signs in JSON': [[call('read', {}, JSON.stringify({ path: 'D:\\logs', said: 'a "big"\nbox' })), say('Done.')]],
  apart: [[say('The red van.')], [fail('drive', {}, 'flat tyre'), say('A green light.')]],
  together: [[say('Green.')], [say(`${'Well. '.repeat(500)}A red light, a green van.${' So.'.repeat(500)}`)]],
}

let server
beforeAll(async () => {
  server = await startTestServer()
  const modelAttributes = { 'gen_ai.system_instructions': text('system', 'You are courteous.').parts }
  let trace = 0xa0
  const spans = Object.entries(SESSIONS).flatMap(([session, turns]) =>
    turns.flatMap((steps) =>
      agentTurn(steps, { trace: ++trace, start: trace * 1000, session, userId: `user-${trace}`, modelAttributes }),
    ),
  )
  await server.send(request(spans))
})
afterAll(() => server.close())

const search = async (q) => (await server.get(`/api/sessions?${new URLSearchParams({ q, sort: 'oldest' })}`)).sessions
const marked = ({ excerpt }) => excerpt.parts.filter((part) => part.marked).map((part) => part.text)

test.each([
  ['пОСЫЛКА', 'Посылка'],
  ['订单', '订单'],
  ['طلبي', 'طلبي'],
  ['🌲', '🌲'],
  ['  CAFÉ ', 'Café'],
  ['café'.normalize('NFD'), 'Café'],
  ['istanbul', 'İstanbul'],
  ['οδος', 'ΟΔΟΣ'],
  ['한국'.normalize('NFD'), '한국'],
  ['STRAßE', 'Straße'],
  ['"أين طلبي"', 'أين طلبي'],
])('%s is found however it is stored', async (q, match) => {
  expect((await search(q)).map((session) => [session.sessionId, marked(session)])).toEqual(
    ['said', 'decomposed', 'result', 'arguments'].map((id) => [id, [match]]),
  )
})

test.each([
  ['%', ['signs']],
  ['f_p', ['signs']],
  ['5_%', []],
  ["it's", ['signs']],
  ['"fine":', ['signs']],
  ['c:\\temp', ['signs']],
  ['(a.b*)', ['signs']],
  ['r.d', []],
  ['[\0', []],
  ['D:\\logs', ['signs in JSON']],
  ['big" box', ['signs in JSON']],
  ['van green', ['apart', 'together']],
  ['"green  van"', ['together']],
  ['“red van” light', ['apart']],
  ['van purple', []],
  ['tyre', ['apart']],
  ['courteous', []],
  ['apart', ['apart']],
  ['user-161', ['said']],
  ['user-16', []],
  ['я'.repeat(500), []],
  ['\\'.repeat(500), []],
  ['\\"'.repeat(250), []],
  ['한'.repeat(500), []],
  [`"${'é '.repeat(248)}é"`, []],
  [`"${'é '.repeat(9)}é"`, []],
  [' ', Object.keys(SESSIONS)],
])('%j finds %j', async (q, expected) => {
  expect((await search(q)).map((session) => session.sessionId)).toEqual(expected)
})

test('the system prompt that is not found is there', async () => {
  expect(await server.sql("SELECT DISTINCT text FROM messages WHERE role = 'system'")).toEqual([
    { text: 'You are courteous.' },
  ])
})

test("a turn's id finds its session, at that turn", async () => {
  expect(await search(traceIdOf(0xa8).toUpperCase())).toMatchObject([
    { sessionId: 'apart', matchingTurnId: traceIdOf(0xa8), excerpt: null },
  ])
})

test('the excerpt is a short piece of the text with the most words, and says where it is from', async () => {
  const [, together] = await search('green red')
  expect(together.excerpt).toMatchObject({ turnId: traceIdOf(0xaa), source: 'assistant', tool: null })
  expect(marked(together)).toEqual(['red', 'green'])
  expect(together.excerpt.parts.map((part) => part.text).join('')).toMatch(/^….{150,200}…$/)
  expect((await search('订单'))[2].excerpt).toMatchObject({ source: 'result', tool: 'read' })
})
