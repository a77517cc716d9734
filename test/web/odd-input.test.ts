import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { agentTurn, call, request, say, span, times, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()

const sendCase = (name) =>
  app.server.send(readFileSync(new URL(`../fixtures/cases/${name}.json`, import.meta.url), 'utf8'))
const treeOf = (page) =>
  page
    .locator('[data-level]')
    .evaluateAll((rows) => rows.map((row) => `${row.dataset.level} ${row.querySelector('.truncate').textContent}`))

test('markup in a trace stays text', async () => {
  const markup = '<img src=x onerror=alert(1)>'
  const steps = [...times(3, () => call(markup, { markup }, markup)), say(`<script>alert(2)</script>${markup}`)]
  const options = { trace: 1, question: markup, session: markup, userId: markup, agent: markup }
  await app.server.send(request(agentTurn(steps, options), { 'service.name': markup }))
  const page = await app.open(`/sessions?project=${encodeURIComponent(markup)}`)
  const elements = page.locator('main :is(img, script)')

  await page.getByRole('link', { name: markup }).waitFor()
  expect(await elements.count()).toBe(0)
  await page.getByRole('link', { name: markup }).click()
  await page.getByText(`<script>alert(2)</script>${markup}`).waitFor()
  expect(await elements.count()).toBe(0)
  await page.getByRole('link', { name: '8 spans' }).click()
  await page
    .getByRole('list', { name: 'Spans' })
    .getByRole('link', { name: /execute_tool/ })
    .first()
    .click()
  await page
    .getByRole('button', { name: /Arguments and result/ })
    .first()
    .click()
  await page.getByRole('complementary').getByText(`{"markup":"${markup}"}`).waitFor()
  expect(await elements.count()).toBe(0)
})

test('what is not known shows as unknown, never as zero', async () => {
  const unpriced = agentTurn([say('Hi')], { trace: 2, modelAttributes: { 'gen_ai.request.model': 'home-made' } })
  const bare = span({ trace: 3, id: 1, start: 50, end: 0, attributes: { 'gen_ai.operation.name': 'chat' } })
  await app.server.send(request([...unpriced, bare], { 'service.name': 'unpriced' }))
  const page = await app.open('/sessions?project=unpriced')
  const column = (title) => page.locator(`td[data-title="${title}"]`).allInnerTexts()
  await eventually(() => column('Cost')).toEqual(['unknown', 'unknown'])
  expect((await column('Tokens')).sort()).toEqual(['120', 'unknown'])
  expect((await column('Duration')).sort()).toEqual(['100 ms', 'unknown'])

  await page.getByRole('link', { name: 'Can you help?' }).click()
  await eventually(() => page.getByRole('article').innerText()).toMatch(/Cost\s+unknown/)
  expect(await page.getByRole('main').innerText()).not.toContain('$')
})

const ODD_NAMES = [
  '123',
  'true',
  '1e3',
  '"quoted"',
  'a/b c',
  '/a//b/',
  '100%',
  '%2F%25',
  'a?b#c&d+e',
  '会话 🌲',
  'a\\b',
  '$x',
]

test.each([...ODD_NAMES.entries()])('a project and a session can have an odd name (%i: %s)', async (index, name) => {
  const turn = agentTurn([say(`Answer ${index}`)], { trace: 100 + index, session: name, question: `Question ${index}` })
  await app.server.send(request(turn, { 'service.name': name }))
  const page = await app.open('/sessions')
  await page.getByRole('combobox', { name: 'Project' }).selectOption({ value: name })
  await eventually(() => page.locator('tbody tr').count()).toBe(1)
  await page.getByRole('link', { name: `Question ${index}` }).click()
  await page.getByText(`Answer ${index}`).waitFor()
  expect(new URL(page.url()).searchParams.get('project')).toBe(name)

  await page.reload()
  await page.getByRole('link', { name: '2 spans' }).click()
  await page.getByRole('link', { name: `Session ${name}` }).click()
  await page.getByRole('article').getByRole('link', { name: 'Agent' }).click()
  await page.getByRole('complementary').getByRole('heading', { name: 'chat' }).waitFor()
  expect(await page.locator('.trail .mono').textContent()).toBe(name)
})

test('a link may leave the slashes of a session id as they are', async () => {
  await app.server.send(request(agentTurn([say('Found')], { trace: 4, session: 'team/7/chat' })))
  const page = await app.open('/sessions/team/7/chat')
  await page.getByRole('link', { name: 'Agent' }).click()
  await page.getByRole('complementary').getByRole('heading', { name: 'chat' }).waitFor()
  await page.getByRole('article').getByText('Found').waitFor()
})

test('a span with NaN in it opens', async () => {
  await sendCase('nan-value')
  const page = await app.open('/turns/ca5e0501abababababababababababab?span=5a05cdef00000001')
  const panel = page.getByRole('complementary')
  await panel.getByRole('switch', { name: 'Indent JSON' }).click()
  const text = await panel.innerText()
  expect(text).toContain('{"mean": NaN, "rows": 3}')
  expect(text).toMatch(/score\s+NaN/)
  expect(text).toMatch(/limit\s+Infinity/)
})

test('escaped text is decoded, and only once', async () => {
  await sendCase('escaped-non-ascii')
  const page = await app.open('/sessions?project=case-escaped-non-ascii')
  await page.getByRole('link', { name: '天气 café 🌲' }).click()
  await eventually(() => page.locator('.said').allInnerTexts()).toEqual(['天气 café 🌲', 'type \\u00e9 x'])
})

test('arguments keep their long numbers when they are indented', async () => {
  const steps = [call('get_order', '{"id":9007199254740993,"note":"caf\\u00e9, {x}","tags":[]}', 'ok'), say('Done')]
  await app.server.send(request(agentTurn(steps, { trace: 5 })))
  const page = await app.open(`/turns/${traceIdOf(5)}`)
  await page.getByRole('button', { name: 'Arguments and result of get_order' }).click()
  expect(await page.locator('.payloads dd').first().innerText()).toBe(
    '{\n  "id": 9007199254740993,\n  "note": "café, {x}",\n  "tags": []\n}',
  )
})

test('spans whose parent is missing are at the top of the tree', async () => {
  await sendCase('missing-root')
  const page = await app.open('/turns/ca5e0901abababababababababababab')
  await eventually(() => treeOf(page)).toEqual([
    '1 invoke_agent helper',
    '2 chat claude-haiku-4-5',
    '1 execute_tool save_note',
  ])
})

test('spans in a cycle of parents each show once', async () => {
  const spans = [
    span({ trace: 6, id: 1, parent: 2, name: 'below', start: 0 }),
    span({ trace: 6, id: 2, parent: 3, name: 'one', start: 1 }),
    span({ trace: 6, id: 3, parent: 2, name: 'other', start: 2 }),
    span({ trace: 6, id: 4, parent: 4, name: 'itself', start: 3 }),
  ]
  await app.server.send(request(spans))
  const page = await app.open(`/turns/${traceIdOf(6)}`)
  await eventually(() => treeOf(page)).toEqual(['1 one', '2 below', '2 other', '1 itself'])
})
