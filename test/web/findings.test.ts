import { beforeAll, expect, test } from 'vitest'
import { agentTurn, call, fail, request, say, times, together, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()

const search = call('search_products', { query: 'boots' }, [])
const MARKED = '[data-tool][data-tone]'
const UNMARKED = '[data-tool]:not([data-tone])'
let nextTrace = 20
const toolsOf = (locator) => locator.evaluateAll((rows) => rows.map((row) => row.dataset.tool))

beforeAll(async () => {
  const turn = (trace, session, question, steps) => agentTurn(steps, { trace, start: trace * 1e6, session, question })
  await app.server.send(
    request([
      ...turn(1, 'troubled', 'Where is my order?', [call('get_order', { id: 7 }, 'shipped'), say('On its way.')]),
      ...turn(2, 'troubled', 'Any boots?', [call('get_size', {}, 42), ...times(43, () => search), say('None, sorry.')]),
      ...turn(3, 'troubled', 'Refund it', [...times(3, () => fail('refund', { id: 7 }, 'not allowed')), say('Done.')]),
      ...turn(4, 'troubled', 'Is it in stock?', [call('check_stock', {}, 'yes', { ms: 226_800 }), say('It is.')]),
      ...turn(5, 'calm', 'Good morning', [say('Good morning to you.')]),
    ]),
  )
})

test('the list leads to the flagged session, where only the offending calls are marked', async () => {
  const page = await app.open('/sessions?project=shop')
  const rows = page.locator('tbody tr')
  await eventually(() => rows.count()).toBe(2)
  expect(await rows.first().locator('.badge').allInnerTexts()).toEqual(
    expect.arrayContaining(['tool-loop', 'error-retry', 'slow-turn']),
  )
  expect(await rows.last().locator('.badge').count()).toBe(0)
  await rows.first().click()

  const turn = (number) => page.getByRole('article', { name: `Turn ${number}` })
  await turn(1).getByText('On its way.').waitFor()
  expect(await toolsOf(turn(1).locator(UNMARKED))).toEqual(['get_order'])
  expect(await turn(1).locator(`${MARKED}, .finding`).count()).toBe(0)

  await eventually(() => turn(2).locator('.finding').innerText()).toMatch(/tool-loop.*wasted.*43 times/s)
  expect(await toolsOf(turn(2).locator('[data-tool]'))).toEqual(['get_size'])
  await turn(2)
    .getByRole('button', { name: /search_products.*×43.*tool-loop/ })
    .click()
  expect(await toolsOf(turn(2).locator(MARKED))).toEqual(times(43, () => 'search_products'))
  expect(await toolsOf(turn(2).locator(UNMARKED))).toEqual(['get_size'])

  await eventually(() => turn(3).locator(MARKED).allInnerTexts()).toEqual(
    times(3, () => expect.stringMatching(/not allowed.*failed.*error-retry/s)),
  )
})

test('a slow turn shows where its time went', async () => {
  const page = await app.open(`/turns/${traceIdOf(4)}`)
  const lanes = page.getByRole('list', { name: 'Where the time went' }).getByRole('listitem')
  await eventually(() => lanes.first().innerText()).toMatch(/check_stock\s+227 s/)
  expect(await toolsOf(page.locator(MARKED))).toEqual(['check_stock'])
})

test('a finding leads to its calls, however far down they are', async () => {
  const steps = [...times(120, (index) => call('read_page', { index }, `page ${index}`)), ...times(5, () => search)]
  await app.server.send(request(agentTurn([...steps, say('Nothing.')], { trace: 8 }), { 'service.name': 'long' }))
  const page = await app.open(`/turns/${traceIdOf(8)}`)
  await page.getByRole('button', { name: 'Go to the calls' }).click()
  expect(await page.locator(':focus').innerText()).toMatch(/search_products\s+×5/)
  expect((await page.locator(':focus').boundingBox()).y).toBeLessThan(page.viewportSize().height)
})

test.each([
  ['announced-step', [say('Let me check that for you.')], /Let me check/],
  ['cut-off-answer', [say('The first reason is', { finish: 'length' })], /The first reason/],
  ['empty-answer', [call('get_size', {}, 42), say('')], /claude-haiku/],
  ['rate-limit-storm', [...times(3, () => say('', { modelError: '429 rate limit' })), say('Hello.')], /429/],
])('the evidence of %s is marked in the transcript', async (rule, steps, evidence) => {
  const trace = nextTrace++
  await app.server.send(request(agentTurn(steps, { trace }), { 'service.name': rule }))
  const page = await app.open(`/turns/${traceIdOf(trace)}`)
  await page
    .locator('.finding', { hasText: rule })
    .getByRole('button', { name: /Go to the/ })
    .click()
  const row = await page.locator('.transcript > [data-tone]:focus-within').innerText()
  expect(row).toMatch(evidence)
  expect(row).toContain(rule)
})

test('a call opens its span, which the URL keeps', async () => {
  const page = await app.open('/sessions/troubled')
  await page.getByRole('link', { name: /get_order/ }).click()
  const panel = page.getByRole('complementary', { name: 'Span' })
  await eventually(() => panel.innerText()).toMatch(/gen_ai\.tool\.call\.result\s+shipped.*service\.name\s+shop/s)
  await page.reload()
  await panel.getByRole('heading', { name: 'execute_tool get_order' }).waitFor()
  await page.keyboard.press('Escape')
  await panel.waitFor({ state: 'detached' })
  expect(new URL(page.url()).search).toBe('')
})

test('of calls that share a span, only those of the finding are marked', async () => {
  const steps = [search, search, together(search, call('get_size', {}, 42)), say('None.')]
  await app.server.send(request(agentTurn(steps, { trace: 6, toolSpans: false }), { 'service.name': 'spanless' }))
  const page = await app.open(`/turns/${traceIdOf(6)}`)
  await eventually(() => toolsOf(page.locator(MARKED))).toEqual(times(3, () => 'search_products'))
  expect(await toolsOf(page.locator(UNMARKED))).toEqual(['get_size'])
})

test('an open session shows a loop as it grows', async () => {
  const send = (count) =>
    app.server.send(
      request(
        agentTurn(
          times(count, () => search),
          { trace: 7, root: false },
        ),
        { 'service.name': 'live' },
      ),
    )
  await send(5)
  const page = await app.open(`/sessions/${traceIdOf(7)}`)
  await page.getByRole('button', { name: /×5/ }).click()
  await send(8)
  await eventually(() => page.locator(MARKED).count()).toBe(8)
})

test.each(['/sessions', '/sessions/troubled', `/turns/${traceIdOf(2)}`])('%s fits a phone', async (path) => {
  const page = await app.open(path, { viewport: { width: 360, height: 740 } })
  await page.getByText('tool-loop').first().waitFor()
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
})
