import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { agentTurn, call, request, say, span, times, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'
import { details, openTab, pressIn, transcript } from './trace.ts'

const app = setUpApp()

const sendCase = (name) =>
  app.server.send(readFileSync(new URL(`../fixtures/cases/${name}.json`, import.meta.url), 'utf8'))
const treeOf = (page) =>
  page
    .locator('.span-row')
    .evaluateAll((rows) => rows.map((row) => `${row.ariaLevel} ${row.querySelector('.truncate').textContent}`))

test('markup in a trace stays text', async () => {
  const markup = '<img src=x onerror=alert(1)>'
  const steps = [...times(3, () => call(markup, { markup }, markup)), say(`<script>alert(2)</script>${markup}`)]
  const options = { trace: 1, question: markup, session: markup, userId: markup, agent: markup }
  await app.server.send(request(agentTurn(steps, options), { 'service.name': markup }))
  const page = await app.open(`/sessions?project=${encodeURIComponent(markup)}`)
  const elements = page.locator('main :is(img, script)')

  await page.locator('.row-link').waitFor()
  expect(await elements.count()).toBe(0)
  await page.locator('.row-link').click()
  await page.getByText(`<script>alert(2)</script>${markup}`).click()
  await details(page).getByText(`Result of ${markup}`).first().waitFor()
  expect(await elements.count()).toBe(0)
  await pressIn(page, 'k', 't')
  await details(page).getByText(`markup: ${markup}`).waitFor()
  await openTab(page, 'Attributes')
  await details(page).getByText(`service.name: ${markup}`).waitFor()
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
  await eventually(() => transcript(page).innerText()).toMatch(/Cost\s+unknown/)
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

test('a project and a session can have an odd name', async () => {
  for (const [index, name] of ODD_NAMES.entries()) {
    const turn = agentTurn([say(`Answer ${index}`)], {
      trace: 100 + index,
      session: name,
      question: `Question ${index}`,
    })
    await app.server.post(request(turn, { 'service.name': name }))
  }
  await app.server.settle()
  const page = await app.open('/sessions')
  for (const [index, name] of ODD_NAMES.entries()) {
    await page.getByRole('combobox', { name: 'Project' }).selectOption({ value: name })
    await eventually(() => page.locator('tbody tr').count()).toBe(1)
    await page.getByRole('link', { name: `Question ${index}` }).click()
    await page.getByText(`Answer ${index}`).waitFor()
    await page.reload()
    await page.getByRole('link', { name: 'Open turn 1' }).click()
    await page.getByRole('link', { name: `Session ${name}` }).click()
    await page.getByRole('heading', { name: 'Turn 1' }).waitFor()
    expect([new URL(page.url()).searchParams.get('project'), await page.locator('.trail .mono').textContent()]).toEqual(
      [name, name],
    )
  }
})

test('a link may leave the slashes of a session id as they are', async () => {
  await app.server.send(request(agentTurn([say('Found')], { trace: 4, session: 'team/7/chat' })))
  const page = await app.open('/sessions/team/7/chat')
  await transcript(page).getByRole('button', { name: 'Agent' }).click()
  await details(page).getByRole('heading', { name: 'claude-haiku-4-5' }).waitFor()
  await transcript(page).getByText('Found').waitFor()
})

test('a span with NaN in it opens', async () => {
  await sendCase('nan-value')
  const page = await app.open('/turns/ca5e0501abababababababababababab?span=5a05cdef00000001')
  await openTab(page, 'Attributes')
  await eventually(() => details(page).innerText()).toContain('{"mean": NaN, "rows": 3}')
  expect(await details(page).innerText()).toMatch(/score: NaN.*limit: Infinity/s)
})

test('escaped text is decoded, and only once', async () => {
  await sendCase('escaped-non-ascii')
  const page = await app.open('/sessions?project=case-escaped-non-ascii')
  await page.getByRole('link', { name: '天气 café 🌲' }).click()
  await eventually(() => page.locator('.words p').allInnerTexts()).toEqual(['天气 café 🌲', 'type \\u00e9 x'])
})

test('arguments keep their long numbers in the tree', async () => {
  const steps = [call('get_order', '{"id":9007199254740993,"note":"caf\\u00e9, {x}","tags":[]}', 'ok'), say('Done')]
  await app.server.send(request(agentTurn(steps, { trace: 5 })))
  const page = await app.open(`/turns/${traceIdOf(5)}`)
  await page.locator('[data-tool]').click()
  await eventually(() => details(page).getByRole('treeitem').allInnerTexts()).toEqual([
    'id: 9007199254740993',
    'note: café, {x}',
    'tags: []',
  ])
})

test('spans whose parent is missing are at the top of the tree', async () => {
  await sendCase('missing-root')
  const page = await app.open('/turns/ca5e0901abababababababababababab?view=tree')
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
  const page = await app.open(`/turns/${traceIdOf(6)}?view=tree`)
  await eventually(() => treeOf(page)).toEqual(['1 one', '2 below', '2 other', '1 itself'])
})
