import { once } from 'node:events'
import { createServer } from 'node:http'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { withInertLinks } from '../../cli/chat/links.ts'
import { startModelServer } from '../support/model-server.ts'
import { CLI, launch, tracehound } from '../support/process.ts'
import { atOnce, finish, inTurn, sql, use } from '../support/script.ts'
import { clientOf, scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'

const LOOP = request(agentTurn([...times(4, () => call('search', {}, '[]')), say('Nothing.')]))
const BY_TOOL = "SELECT tool, count(*) AS calls FROM tool_calls WHERE project = 'shop' GROUP BY tool"

let model
let server
const ask = (args, options?) => tracehound(['ask', ...args, '--server', server.url], options)
beforeAll(async () => {
  model = await startModelServer('compatible', inTurn([finish('Hello.')]))
  server = await startTestServer({ env: model.env })
  await server.send(LOOP)
})
afterAll(async () => {
  await server.close()
  await model.close()
})

test('the plan, steps, tables and charts go to stderr, and the answer to stdout; a chat goes on', async () => {
  const [{ turn_id, issue_id }] = await server.sql("SELECT turn_id, issue_id FROM findings WHERE project = 'shop'")
  model.play(
    inTurn([
      atOnce(use('plan', { items: ['Count the calls'] }), sql('SELECT nothing FROM turns')),
      sql(`SELECT 'a' || chr(27) || '[2J' AS text FROM range(12)`),
      use('chart', { sql: BY_TOOL, title: 'Calls by tool', kind: 'bar', x: 'tool', y: ['calls'], done: [1] }),
      use('set_issue_state', { issue_id, state: 'muted' }),
      finish(`It searched 4 times\u2028in [this turn](/turns/${turn_id}).\u001b[J`),
    ]),
  )
  const asked = await ask(['-', '--user', 'Zoë', '--project', 'shop'], { input: 'Why?\n', env: { TZ: 'Asia/Tokyo' } })
  expect(asked).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(
      `It searched 4 times\u2028in [this turn](${server.url}/turns/${turn_id}).\\u001b[J\n\nNot approved, and so not changed:\n\n- Mute the issue`,
    ),
  })
  for (const shown of ['[ ] Count the calls', '[x] Count the calls', 'Failed: ', 'a\\u001b[2J', '(10 of 12 rows)'])
    expect(asked.stderr).toContain(shown)
  expect(asked.stderr).toMatch(/Calls by tool\n {2}search {2}█+ 4\n/)
  expect(asked.stderr).toMatch(
    /approval: Mute the issue .*\nDeclined, since there is no terminal.*\n.*\(not approved\)/,
  )
  expect(await server.sql(`SELECT state FROM issues WHERE issue_id = '${issue_id}'`)).toEqual([{ state: 'open' }])
  expect(JSON.stringify(model.requests[0].parts)).toMatch(/Asia\/Tokyo.*looking at.*shop/)

  const [, chatId] = /--chat (\w+)/.exec(asked.stderr)
  expect((await clientOf(server.url, 'Zoë').get('/api/chats')).chats).toMatchObject([{ chatId, title: 'Why?' }])
  model.play(inTurn([{ text: 'Hm.' }]))
  const next = await ask(['And?', '--chat', chatId, '--user', 'Zoë', '--json'])
  expect(next).toMatchObject({ code: 0, stderr: '' })
  expect(JSON.parse(next.stdout)).toEqual({ answer: expect.stringContaining('I stopped'), ended: 'forced' })
})

test.each([
  ['![a](https://x.invalid/p.png)', '[image: a, https://x.invalid/p.png]'],
  ['[a [b]](https://x.invalid/(c))', 'a [b] (https://x.invalid/(c))'],
  ['[![a](/turns/1)](//x.invalid)', '[image: a, /turns/1] (//x.invalid)'],
  ['![a](b)(c)', '[image: a, b] (c)'],
  ['![a][1]\n\n[1]: https://x.invalid', '![a][1]\n\n1 (https://x.invalid)'],
  ['[up](/rules/../sql), [it](/turns/1?span=2)', 'up (/rules/../sql), [it](http://here/turns/1?span=2)'],
  ['`a[0](b)`\n```js\nc[1](d)\n```\n[e](f)', '`a[0](b)`\n```js\nc[1](d)\n```\ne (f)'],
])('%j is printed inertly', (written, printed) => {
  expect(withInertLinks(written, 'http://here')).toBe(printed)
})

test('an image in the answer is inert, but as written in JSON', async () => {
  model.play(inTurn(times(2, () => finish('![a](https://x.invalid)'))))
  expect((await ask(['Show'])).stdout).toBe('[image: a, https://x.invalid]\n')
  expect(JSON.parse((await ask(['Show', '--json'])).stdout).answer).toBe('![a](https://x.invalid)')
})

test('Ctrl-C cancels the run', async () => {
  let isAsked = false
  model.play(
    inTurn([
      () => {
        isAsked = true
        return { text: 'Thinking it over', until: new Promise(() => {}) }
      },
    ]),
  )
  const { child, ended } = launch(CLI, ['ask', 'Slow?', '--json', '--server', server.url])
  await vi.waitUntil(() => isAsked, { timeout: 30_000 })
  child.kill('SIGINT')
  expect(await ended).toMatchObject({ code: 130, stdout: '{"answer":"Stopped.","ended":"cancelled"}\n' })
  expect((await server.get('/api/chats')).chats[0]).toMatchObject({ title: 'Slow?', running: false })
})

test('a stream that drops is resumed, with nothing shown twice', async () => {
  model.play(inTurn([sql(BY_TOOL), finish('Done.')]))
  // It lets one stored event through, and then drops the connection.
  const proxy = createServer(async (incoming, outgoing) => {
    const body = incoming.method === 'GET' ? undefined : Buffer.concat(await incoming.toArray())
    const headers = { 'content-type': 'application/json' }
    const text = await (await fetch(server.url + incoming.url, { method: incoming.method, headers, body })).text()
    if (body) return outgoing.end(text)
    outgoing.write(`${text.split('\n\n').find((event) => /^id:/m.test(event))}\n\ndata: {"ty`, () => outgoing.destroy())
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  const { code, stdout, stderr } = await tracehound([
    'ask',
    'How many?',
    '--server',
    `127.0.0.1:${proxy.address().port}`,
  ])
  proxy.close()
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Done.\n' })
  expect(stderr.match(/run_sql/g)).toHaveLength(1)
})

test('with no server it starts its own, which traces the answer; with no model it says how to set one', async () => {
  const folder = scratchFolder()
  await (await startTestServer({ data: folder.path })).close()
  const args = ['ask', 'Hello?', '--json', '--data', folder.path]
  const without = await tracehound(args)
  expect(without.code).toBe(2)
  expect(JSON.parse(without.stdout)).toEqual({ answer: expect.stringContaining('ANTHROPIC_API_KEY'), ended: 'error' })

  model.play(inTurn([finish('Hello.')]))
  expect(await tracehound(args, { env: model.env })).toMatchObject({
    code: 0,
    stdout: '{"answer":"Hello.","ended":"finished"}\n',
  })
  const later = await startTestServer({ data: folder.path })
  await later.settle()
  expect(await later.sql("SELECT input FROM turns WHERE project = 'tracehound'")).toContainEqual({ input: 'Hello?' })
  await later.close()
  folder.remove()
})
