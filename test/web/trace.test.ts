import { beforeAll, expect, test } from 'vitest'
import { agentTurn, call, fail, request, say, text, times, together, traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'
import { details, openTab, pressIn, selectedText, spanTree, transcript } from './trace.ts'

const app = setUpApp()

const search = call('search_products', { query: 'boots' }, [])
const MARKED = '[data-tool][data-tone]'
const UNMARKED = '[data-tool]:not([data-tone])'
const TALL = { viewport: { width: 1440, height: 2400 } }
const toolsOf = (locator) => locator.evaluateAll((rows) => rows.map((row) => row.dataset.tool))
let nextTrace = 20

async function openTurn(steps, { query = '', ...options } = {}) {
  const trace = nextTrace++
  await app.server.send(request(agentTurn(steps, { trace, ...options }), { 'service.name': `own ${trace}` }))
  return app.open(`/turns/${traceIdOf(trace)}${query}`)
}

beforeAll(async () => {
  const modelAttributes = { 'gen_ai.system_instructions': text('system', 'You serve a shop.').parts }
  const turn = (trace, session, question, steps) =>
    agentTurn(steps, { trace, start: trace * 1e6, session, question, modelAttributes })
  await app.server.send(
    request([
      ...turn(1, 'troubled', 'Where is my order?', [call('get_order', { id: 7 }, 'shipped'), say('On its way.')]),
      ...turn(2, 'troubled', 'Any boots?', [call('get_size', {}, 42), ...times(43, () => search), say('None, sorry.')]),
      ...turn(3, 'troubled', 'Refund it', [
        ...times(3, () => fail('refund', { id: 7 }, 'not allowed')),
        say('Sorry, that failed.'),
      ]),
      ...turn(4, 'troubled', 'Is it in stock?', [
        together(call('check_stock', {}, 'yes', { ms: 226_800 }), call('get_price', {}, 9, { ms: 100_000 })),
        say('It is.'),
      ]),
    ]),
  )
})

test('a session reads as one conversation, with a loop folded and only the offending calls marked', async () => {
  const page = await app.open('/sessions/troubled', TALL)
  await eventually(() => page.locator('.words p').allInnerTexts()).toEqual([
    'You serve a shop.',
    'Where is my order?',
    'On its way.',
    'Any boots?',
    'None, sorry.',
    'Refund it',
    'Sorry, that failed.',
    'Is it in stock?',
    'It is.',
  ])
  expect(await toolsOf(page.locator(MARKED))).toEqual(['refund', 'refund', 'refund', 'get_price', 'check_stock'])
  expect(await toolsOf(page.locator(UNMARKED))).toEqual(['get_order', 'get_size'])

  // 42 calls of 50 ms and the model calls of 100 ms that asked for them, at $0.0002 each.
  const loop = page.getByRole('button', { name: /×43/ })
  expect(await loop.locator('.loop-summary').innerText()).toBe(
    'search_products ×43, same arguments, same result, 6.3 s and $0.0084 wasted',
  )
  await loop.click()
  await eventually(() => page.locator(`${MARKED}[data-tool="search_products"]`).count()).toBe(43)
})

test('the transcript, the timeline and the tree share one selection, which the URL restores', async () => {
  const page = await app.open(`/turns/${traceIdOf(4)}`, { colorScheme: 'dark' })
  const lanes = page.getByRole('list', { name: 'Where the time went' }).getByRole('listitem')
  // The price came while the stock was still awaited, so it held nothing up.
  await eventually(() => lanes.allInnerTexts()).toEqual([
    expect.stringMatching(/check_stock\s+227 s\s*99%/),
    expect.stringMatching(/claude-haiku-4-5\s+200 ms/),
    expect.stringMatching(/get_price\s+0 ms/),
  ])
  const drawn = (lane, part) => lanes.nth(lane).locator(part).getAttribute('d')
  expect([await drawn(2, '.off-path'), await drawn(2, '.on-path')]).toEqual(['M0.4 0H441.0V1H0.4z', ''])

  await lanes
    .nth(2)
    .locator('.lane-track')
    .click({ position: { x: 20, y: 8 } })
  await eventually(() => selectedText(page)).toContain('get_price')
  await pressIn(page, 't')
  await eventually(() => selectedText(page)).toContain('execute_tool get_price')
  await pressIn(page, 'z')
  await openTab(page, 'Attributes')
  await expectAccessible(page)

  await page.reload()
  await eventually(() => details(page).innerText()).toMatch(/gen_ai\.tool\.name: get_price.*service\.name: shop/s)
  expect(await selectedText(page)).toContain('execute_tool get_price')
  await page.getByRole('button', { name: 'Zoom out' }).click()
  await pressIn(page, 'Escape')
  await details(page).waitFor({ state: 'detached' })
})

test('keys step through rows, turns and findings', async () => {
  const page = await app.open('/sessions/troubled')
  await pressIn(page, 'j', 'j', 'j', 'j', 'k')
  await eventually(() => selectedText(page)).toContain('get_order')
  expect(await page.locator(':focus').innerText()).toContain('get_order')

  await pressIn(page, 'n')
  await eventually(() => selectedText(page)).toContain('×43')
  await pressIn(page, 'Enter', 'j', 'j')
  await details(page).getByText('2 of 43').waitFor()
  await pressIn(page, 'n')
  await eventually(() => details(page).innerText()).toMatch(/error-retry.*1 of 3.*Failed\s+not allowed/s)
  await pressIn(page, 'Shift+N')
  await details(page).getByText('1 of 43').waitFor()

  await pressIn(page, '[')
  await page.getByRole('button', { name: 'Turn 1', exact: true }).and(page.locator('[aria-current="true"]')).waitFor()
  await eventually(
    async () => (await transcript(page).getByText('Where is my order?').boundingBox())?.y,
  ).toBeGreaterThan(0)
})

test('arrows walk the tree, and a sub-agent is nested in both views', async () => {
  const inside = [call('read_page', {}, 'text'), say('Found it.')]
  const page = await openTurn([call('researcher', { topic: 'tides' }, 'done', { inside }), say('Here.')])
  const depths = () =>
    page.locator('.entry').evaluateAll((rows) => rows.map((row) => row.style.getPropertyValue('--depth')))
  await eventually(depths).toEqual(['0', '0', '1', '1', '1', '0'])
  expect(await page.locator('.speaker').allInnerTexts()).toEqual(['User', 'Task', 'researcher', 'helper'])

  await pressIn(page, 't')
  const items = spanTree(page).getByRole('treeitem')
  await eventually(() => items.count()).toBe(8)
  const press = async (key, selected, count) => {
    await page.keyboard.press(key)
    await eventually(async () => [await selectedText(page), await items.count()]).toEqual([
      expect.stringContaining(selected),
      count,
    ])
  }
  await press('End', 'chat', 8)
  await press('ArrowUp', 'chat', 8)
  await press('ArrowLeft', 'invoke_agent researcher', 8)
  await press('ArrowLeft', 'invoke_agent researcher', 5)
  await press('ArrowRight', 'invoke_agent researcher', 8)
  await press('Home', 'invoke_agent helper', 8)
  await press('ArrowLeft', 'invoke_agent helper', 1)
  await page.getByRole('button', { name: 'read_page' }).click()
  await eventually(() => selectedText(page)).toContain('execute_tool read_page')
})

test.each([
  ['announced-step', [say('Let me check that for you.')], /Let me check/],
  ['cut-off-answer', [say('The first reason is', { finish: 'length' })], /The first reason/],
  ['empty-answer', [call('get_size', {}, 42), say('')], /claude-haiku/],
  ['rate-limit-storm', [...times(3, () => say('', { modelError: '429 rate limit' })), say('Hello.')], /429/],
  [
    'tool-loop',
    [...times(120, (page) => call('read', { page }, `page ${page}`)), ...times(5, () => search), say('No.')],
    /×5/,
  ],
])('a finding of %s leads to its evidence, wherever that is', async (rule, steps, evidence) => {
  const page = await openTurn(steps)
  await page.locator('.finding-row', { hasText: rule }).click()
  await eventually(() => selectedText(page)).toMatch(evidence)
  expect(await selectedText(page)).toContain(rule)
  await eventually(async () => (await page.locator('[data-selected]').boundingBox()).y).toBeLessThan(
    page.viewportSize().height,
  )
})

test('the details show a conversation, JSON as a tree, and what changed between two calls', async () => {
  const order = (city) => ({ to: { city, zip: '0150' }, note: JSON.stringify({ gift: true }) })
  const page = await openTurn([
    call('ship', order('Oslo'), '{"a": 1, "b": 2}'),
    call('ship', order('Bergen'), '{"b":2,"a":1}'),
    say('Shipped.'),
  ])
  await transcript(page).getByText('Shipped.').click()
  await eventually(() => details(page).locator('.part-name').allInnerTexts()).toEqual([
    'User',
    'Call ship',
    'Result of ship',
    'Call ship',
    'Result of ship',
    'Agent',
  ])
  await expectAccessible(page)

  await pressIn(page, 'k')
  const rows = details(page).getByRole('tree', { name: 'Arguments' }).getByRole('treeitem')
  await rows.filter({ hasText: 'note' }).click()
  await eventually(() => rows.allInnerTexts()).toEqual([
    'to: {2 keys}',
    'city: Bergen',
    'zip: 0150',
    'note: text of 13 characters',
    'gift: true',
  ])
  await expectAccessible(page)

  await pressIn(page, 'c')
  await eventually(() => details(page).locator('del b, ins b').allInnerTexts()).toEqual(['Oslo', 'Bergen'])
  await details(page).getByText('Identical, but for spacing, escapes or the order of keys').waitFor()
})

test('a failed span shows its error with its events', async () => {
  const spans = agentTurn([fail('pay', {}, 'card declined'), say('That failed.')], { trace: 9 })
  const stack = { key: 'exception.stacktrace', value: { stringValue: 'at charge (pay.ts:7)' } }
  Object.assign(spans[1], {
    events: [{ name: 'exception', timeUnixNano: spans[1].endTimeUnixNano, attributes: [stack] }],
  })
  await app.server.send(request(spans, { 'service.name': 'events' }))
  const page = await app.open(`/turns/${traceIdOf(9)}?span=${spans[1].spanId}`)
  await eventually(() => details(page).innerText()).toMatch(/card declined.*exception\s+after 50 ms.*pay\.ts:7/s)
})

test('of calls that share a span, only those of the finding are marked, and each has its own details', async () => {
  const page = await openTurn([search, search, together(search, call('get_size', {}, 'size 42')), say('None.')], {
    toolSpans: false,
  })
  await eventually(() => toolsOf(page.locator(MARKED))).toEqual(times(3, () => 'search_products'))
  await page.locator(UNMARKED).click()
  await page.reload()
  await eventually(() => details(page).innerText()).toMatch(/^get_size.*Result\s+size 42/s)
})

test('find looks past what the rows show, also in escaped text', async () => {
  const result = `{"pad": "${'x'.repeat(9000)}", "city": "\\u6771\\u4eac"}`
  const page = await openTurn([call('first', {}, 'no'), call('second', {}, result), say('It is 東京.')])
  await pressIn(page, '/')
  await page.keyboard.type('東京')
  await page.getByText('2 found').waitFor()
  expect(await transcript(page).locator('mark').allInnerTexts()).toEqual(['東京'])
  await page.keyboard.press('Enter')
  await eventually(() => selectedText(page)).toContain('second')
  await eventually(() => details(page).locator('mark').allInnerTexts()).toEqual(['東京'])
  await eventually(async () => (await details(page).locator('mark').boundingBox()).y).toBeLessThan(
    page.viewportSize().height,
  )
})

test('an open session shows a loop as it grows, and a new turn leaves the selection alone', async () => {
  const send = (steps, options) =>
    app.server.send(
      request(agentTurn(steps, { modelAttributes: { 'gen_ai.conversation.id': 'live' }, ...options }), {
        'service.name': 'live',
      }),
    )
  await send(
    times(5, () => search),
    { trace: 7, root: false },
  )
  const page = await app.open('/sessions/live', TALL)
  await page.getByRole('button', { name: /×5/ }).click()
  await send(
    times(8, () => search),
    { trace: 7, root: false },
  )
  await send([say('A later answer.')], { trace: 8, start: 60_000 })
  await page.getByText('A later answer.').waitFor()
  await eventually(() => page.locator(MARKED).count()).toBe(8)
  expect(await selectedText(page)).toContain('×8')
})

test('sub-agents that run side by side each keep their steps, and a loop among them stays one row', async () => {
  const reading = call('reader', {}, 'read', {
    inside: [...times(3, (index) => call('read', { index }, `page ${index}`)), say('Read.')],
  })
  const booking = call('booker', {}, 'booked', { inside: [...times(7, () => search), say('Booked.')] })
  const page = await openTurn([together(reading, booking), say('**Both** done: ![chart](http://127.0.0.1:9/x.png)')])
  await eventually(() => page.locator('.call-name, .loop-summary strong').allInnerTexts()).toEqual([
    'reader',
    'read',
    'read',
    'read',
    'booker',
    'search_products ×7',
  ])
  expect(await page.locator('.markdown strong').innerText()).toBe('Both')
  expect(await page.locator('main img').count()).toBe(0)

  await page.getByRole('button', { name: /×7/ }).click()
  await page.reload()
  await eventually(() => page.locator(MARKED).count()).toBe(7)
})

test('details that could not be fetched come by themselves once the server answers again', async () => {
  const page = await app.open(`/turns/${traceIdOf(1)}`)
  await page.route('**/tool-calls/*', (route) => route.abort())
  await page.locator('[data-tool]').click()
  await details(page).getByRole('alert').waitFor()
  await page.unroute('**/tool-calls/*')
  await details(page).getByText('shipped').waitFor()
  expect(new Set(app.problems.splice(0))).toEqual(new Set(['Failed to load resource: net::ERR_FAILED']))
})

test('a link to what is no longer there says so', async () => {
  const page = await app.open(`/turns/${traceIdOf(1)}?finding=0123456789abcdef&zoom=x&tab=y`)
  await page.getByText('The finding that this link names is not here').waitFor()
  await transcript(page).getByText('On its way.').waitFor()
})

test('the proof of a finding fits a phone', async () => {
  const page = await app.open(`/sessions/troubled?turn=${traceIdOf(2)}&finding=first`, {
    viewport: { width: 360, height: 740 },
  })
  await details(page).getByText('query: boots').waitFor()
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
  const [row, sheet] = [await page.locator('[data-selected]').boundingBox(), await details(page).boundingBox()]
  expect(row.y).toBeLessThan(sheet.y - 20)
  await details(page).getByRole('button', { name: 'Close' }).click()
  await page.getByRole('button', { name: /×43/ }).waitFor()
})
