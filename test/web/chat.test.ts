import { afterAll, beforeAll, expect, test } from 'vitest'
import { askAt } from '../support/assistant.ts'
import { startModelServer } from '../support/model-server.ts'
import { atOnce, finish, inTurn, sql, use } from '../support/script.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

let model
let ids
const app = setUpApp(undefined, async () => {
  model = await startModelServer('compatible')
  return model.env
})
const BY_TOOL = "SELECT tool, count(*) AS calls FROM tool_calls WHERE project = 'shop' GROUP BY tool ORDER BY 2 DESC"
const WIDE = { viewport: { width: 1440, height: 900 } }

const panelOf = (page) => page.getByRole('complementary', { name: 'Assistant' })
const press = (within, name) => within.getByRole('button', { name }).click()
const placeOf = (page) => page.url().replace(app.server.url, '')
const lastAsked = () => JSON.stringify(model.requests.findLast(({ tools }) => tools.length > 0).parts)
/** A request that the test made fail is logged by the browser. */
const expectFailedRequests = () => {
  expect(app.problems.length).toBeGreaterThan(0)
  for (const problem of app.problems.splice(0)) expect(problem).toContain('Failed to load resource')
}

async function ask(page, question) {
  await panelOf(page).getByRole('textbox', { name: 'Question' }).fill(question)
  await page.keyboard.press('Enter')
}

beforeAll(async () => {
  const calls = [...times(17, () => call('search', {}, '[]')), call('basket', {}, 'ok')]
  await app.server.send(request(agentTurn([...calls, say('Nothing.')])))
  ;[ids] = await app.server.sql("SELECT turn_id, issue_id FROM findings WHERE rule = 'tool-loop'")
})
afterAll(() => model.close())

test('an answer streams beside the page, outlives a reload, and each figure leads to its query', async () => {
  const held = { resolve: undefined }
  const answer = [
    `It searched **17 times** in [this turn](/turns/${ids.turn_id}), and wasted 4321 tokens.`,
    '| Tool | Calls |\n|---|---|\n| a\\_b &amp; 17 | `n = 17` |',
    `[Gone](/turns/${'f'.repeat(32)}), [a query](/sql?sql=x), [17 away](//elsewhere.invalid/turns/x), [up](/rules/../sql) ![a](/favicon.svg)`,
  ].join('\n\n')
  model.play(
    inTurn([
      atOnce({ text: 'Counting. <plan>hidden</plan>' }, use('plan', { items: ['Count', 'Draw'] }), sql('SELECT nope')),
      sql("SELECT 'row ' || chr(65 + range::INT) AS name FROM range(60)", { done: [1] }),
      use('chart', { sql: BY_TOOL, title: 'Calls by tool', kind: 'bar', x: 'tool', y: ['calls'] }),
      finish(answer, { done: [2] }),
      { ...finish(answer), until: new Promise((resolve) => Object.assign(held, { resolve })) },
    ]),
  )
  const page = await app.open(`/issues/${ids.issue_id}?project=shop`, { ...WIDE, timezoneId: 'Asia/Tokyo' })
  const panel = panelOf(page)
  await page.getByRole('heading', { level: 1, name: /^search is called/ }).waitFor()
  await page.keyboard.press('ControlOrMeta+j')
  await panel.getByText(/^Issue: search is called/).waitFor()
  await press(panel, 'What causes this issue')
  await panel.getByText('Draft, not checked yet').waitFor()
  expect(lastAsked()).toMatch(new RegExp(`Asia/Tokyo.*${ids.issue_id}`))

  await page.reload()
  await panel.getByText('It searched').waitFor()
  await panel.getByText('The first 50 of 60 rows').waitFor()
  expect(await panel.getByRole('list', { name: 'Plan' }).getByRole('img', { name: 'done' }).count()).toBe(2)
  expect(await panel.innerText()).toMatch(/Counting\.\n(?!.*hidden).*failed.*Answer sent back/s)
  await panel.getByRole('figure').waitFor()
  await press(panel, /SELECT nope/)
  await panel.getByText(/nope.*not found/).waitFor()
  await expectAccessible(page)

  held.resolve()
  await panel.getByRole('button', { name: '3 steps, 1 failed', expanded: false }).waitFor()
  await panel.getByRole('figure').waitFor()
  const text = panel.locator('.markdown')
  expect(await text.getByRole('link').allInnerTexts()).toEqual(['this turn'])
  expect(await text.locator('img').count()).toBe(0)
  expect(await text.getByRole('button').allInnerTexts()).toEqual(['17', '17', '17', ''])
  expect(await text.getByRole('cell').allInnerTexts()).toEqual(['a_b & 17', 'n = 17'])
  expect(await text.locator('mark').allInnerTexts()).toEqual(['4321', ...Array(3).fill('(unverified)')])
  expect(await text.innerText()).toContain('Gone (unverified)')

  await text.getByRole('link').click()
  await eventually(() => placeOf(page)).toBe(`/turns/${ids.turn_id}?project=shop`)
  const [main, side] = [await page.getByRole('main').boundingBox(), await panel.boundingBox()]
  expect(main.x + main.width).toBeLessThanOrEqual(side.x + 1)

  // The figure of this answer comes from a step of the last one.
  const line = { sql: 'SELECT range AS x, range AS y FROM range(3)', title: 'Rise', kind: 'line', x: 'x', y: ['y'] }
  model.play(inTurn([use('chart', line), finish('Still 17.')]))
  await press(panel, 'Ask without this page')
  await ask(page, 'Sure?')
  await panel.getByRole('article').nth(1).getByRole('button', { name: '17' }).click()
  expect(lastAsked().split('looking at')).toHaveLength(2)
  await panel.locator('.recharts-line').waitFor()
  const source = panel.getByRole('region', { name: 'The source of 17' })
  await app.server.send(request(agentTurn([call('refund', {}, 'ok'), say('Done.')], { trace: 2 })))
  await press(source, 'Run again')
  await source.getByRole('gridcell', { name: 'refund' }).waitFor()
  await expectAccessible(page)
  await source.getByRole('link', { name: 'Open in SQL' }).click()
  await eventually(() => new URL(page.url()).searchParams.get('sql')).toBe(BY_TOOL)
  expect(await panel.getByRole('link', { name: /trace/ }).last().getAttribute('href')).toMatch(
    /^\/turns\/\w{32}\?project=tracehound$/,
  )
})

test('a change waits for approval, and then shows on the page; other endings say what they are', async () => {
  const mute = use('set_issue_state', { issue_id: ids.issue_id, state: 'muted' })
  model.play(inTurn([mute, finish('Left alone.'), mute, finish('It is muted.')]))
  const page = await app.open(`/issues/${ids.issue_id}`, { ...WIDE, colorScheme: 'dark' })
  const panel = panelOf(page)
  await press(page, 'Jump to')
  await page.getByRole('dialog').getByRole('combobox').fill('Can you silence it?')
  await page.getByRole('option', { name: 'Ask: Can you silence it?', selected: true }).waitFor()
  await page.keyboard.press('Enter')
  await panel
    .getByRole('region', { name: 'Approval' })
    .getByText(/^Mute the issue "search/)
    .waitFor()
  await expectAccessible(page)
  await press(panel, 'Decline')
  await panel.getByRole('article').getByText('Left alone.').waitFor()
  await ask(page, 'Do it')
  await panel.getByRole('button', { name: 'Approve', exact: true }).click()
  await page.getByRole('main').getByText('muted').first().waitFor()
  await panel.getByRole('article').getByText('It is muted.').waitFor()

  model.play(
    inTurn([{ text: 'Let me think about it', until: new Promise(() => {}) }, { status: 400 }, { text: 'Hm.' }]),
  )
  await page.setViewportSize({ width: 1440, height: 480 })
  await ask(page, 'Why?')
  await panel.getByText('Let me').waitFor()
  const thread = panel.locator('.chat-body')
  await eventually(() => thread.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight)).toBeLessThan(2)
  await thread.evaluate((box) => box.scrollTo(0, 0))
  await panel.getByRole('button', { name: 'Go to the latest' }).waitFor()
  await press(panel, 'Stop')
  await panel.getByText('Stopped', { exact: true }).waitFor()
  expect(await thread.evaluate((box) => box.scrollTop)).toBe(0)
  for (const ending of ['Stopped', 'The answer failed']) {
    await panel.getByText(ending, { exact: true }).waitFor()
    await press(panel, 'Ask again')
  }
  await panel.getByText('This answer is incomplete').waitFor()
  expect(await panel.getByRole('heading', { name: 'Why?' }).count()).toBe(3)
  const links = await panel.getByRole('link', { name: /trace/ }).all()
  expect(links).toHaveLength(5)
  for (const link of links.slice(2)) {
    await link.click()
    await page
      .getByRole('main')
      .getByText(/\w{32}/.exec(await link.getAttribute('href'))[0])
      .waitFor()
  }
})

test("a question asked elsewhere shows up; a rule's approval is whole; a step with no query runs again", async () => {
  model.play(inTurn([use('turn_outline', { turn_id: ids.turn_id }), finish('It made 18 tool calls.')]))
  const { body } = await app.server.request('POST', '/api/chats', { question: 'How many?' })
  const page = await app.open(`/issues?chat=${body.chatId}`, WIDE)
  const panel = panelOf(page)
  await panel.getByRole('button', { name: '18', exact: true }).click()
  await press(panel, 'Run again')
  expect(await panel.getByRole('region', { name: 'Result now' }).innerText()).toContain(ids.turn_id)

  const rule = `SELECT turn_id, [span_id] AS span_ids, 'Refunded' AS message, tool AS group_by\nFROM tool_calls\n  WHERE tool = '${'x'.repeat(200)}'`
  model.play(
    inTurn([
      use('load_skill', { name: 'write-rule' }),
      use('save_rule', { rule_id: 'refunds', sql: rule }),
      finish('Left.'),
    ]),
  )
  await app.server.request('POST', `/api/chats/${body.chatId}/questions`, { question: 'Keep it' })
  const details = panel.getByRole('region', { name: 'Approval' }).locator('pre')
  expect(await details.innerText()).toBe(`Severity: medium\n\n${rule}`)
  expect(await details.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0)
  await press(panel, 'Decline')
  await panel.getByRole('article').getByText('Left.').waitFor()
})

test('a thumb labels the turn, with a note, and is changed and taken back; a slow answer offers to explain itself', async () => {
  model.play(inTurn([sql(BY_TOOL), finish('It searched 17 times.'), finish('Let me see.')]))
  const { chatId, events } = await askAt(app.server.url, 'How often did it search?')
  const page = await app.open(`/issues?project=shop&chat=${chatId}`, WIDE)
  const panel = panelOf(page)
  const thumb = (name) => panel.getByRole('button', { name, exact: true })
  const stored = () => app.server.sql(`SELECT good, note FROM labels WHERE turn_id = '${events[0].traceId}'`)
  await thumb('Not helpful').click()
  await eventually(stored).toEqual([{ good: false, note: null }])
  await page.keyboard.press('Escape')
  await press(panel, 'Add a note')
  await page.keyboard.type('<b>Wrong</b> day')
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await thumb('Edit the note').waitFor()
  expect(await thumb('Why did you take so long?').count()).toBe(0)

  // From here on, the answer began a minute earlier.
  await page.route(`**/api/chats/${chatId}`, async (route) => {
    const json = await app.server.get(`/api/chats/${chatId}`)
    json.events[0].at -= 60_000
    await route.fulfill({ json })
  })
  await page.reload()
  expect(await thumb('Not helpful').getAttribute('aria-pressed')).toBe('true')
  await panel.getByRole('link', { name: /trace/ }).click()
  const labels = page.getByRole('main').getByRole('list', { name: 'Labels' })
  expect(await labels.innerText()).toMatch(/not helpful\s+<b>Wrong<\/b> day\s+Labelled by local/)
  await expectAccessible(page)

  await thumb('Helpful').click()
  await labels.getByText('helpful', { exact: true }).waitFor()
  await page.route('**/labels/*', (route) => route.abort(), { times: 1 })
  await thumb('Helpful').click()
  await panel.getByRole('alert').waitFor()
  expect(await thumb('Helpful').getAttribute('aria-pressed')).toBe('true')
  await thumb('Helpful').click()
  await labels.waitFor({ state: 'detached' })
  expect(await stored()).toEqual([])

  await thumb('Why did you take so long?').click()
  await panel.getByRole('article').getByText('Let me see.').waitFor()
  expect(lastAsked()).toMatch(new RegExp(`${events[0].traceId}.*Why did you take so long`))
  expectFailedRequests()
})

test('the field keeps what could not be sent; a chat opens by a link, and can be deleted; on a phone', async () => {
  model.play(inTurn([finish(`See [the issue](/issues/${ids.issue_id}).`)]))
  const page = await app.open('/rules', { viewport: { width: 390, height: 800 } })
  const panel = panelOf(page)
  const field = panel.getByRole('textbox', { name: 'Question' })
  await press(page, 'Assistant')
  await field.fill('退款')
  await field.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.type('why')
  await page.route('**/api/chats', (route) => route.abort(), { times: 1 })
  await page.keyboard.press('Enter')
  await panel.getByRole('alert').getByText('cannot reach the server').waitFor()
  expect(await field.inputValue()).toBe('退款\nwhy')
  await page.route('**/events?*', (route) => route.fulfill({ status: 502 }), { times: 1 })
  await page.keyboard.press('Enter')
  await panel.getByRole('link', { name: 'the issue' }).waitFor()
  expect(await field.inputValue()).toBe('')
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390)
  await expectAccessible(page)
  await panel.getByRole('link', { name: 'the issue' }).click()
  await panel.waitFor({ state: 'detached' })

  const [{ chatId }] = (await app.server.get('/api/chats')).chats
  const linked = await app.open(`/sessions?project=shop&chat=${chatId}`)
  await panelOf(linked).getByRole('heading', { name: '退款 why' }).waitFor()
  await eventually(() => placeOf(linked)).toBe('/sessions?project=shop')
  await press(linked, 'Earlier chats')
  await press(linked, 'Delete “退款 why”')
  await press(linked.getByRole('dialog'), 'Delete for good')
  await linked.getByText('退款 why').first().waitFor({ state: 'detached' })
  await expectAccessible(linked)
  await linked.goto(`/sessions?chat=${chatId}`)
  await linked.getByText('There is no such chat').waitFor()
  await linked.keyboard.press('Escape')
  await panelOf(linked).waitFor({ state: 'detached' })
  expectFailedRequests()
})

test('memory is edited and cleared, and a change in the background leaves what is typed', async () => {
  const page = await app.open('/issues')
  await press(page, 'Assistant')
  await press(page, 'Memory')
  const notes = page.getByRole('region', { name: 'Notes' })
  await notes.getByRole('textbox').fill('x'.repeat(8001))
  await notes.getByText('8,001 of 8,000').waitFor()
  expect(await notes.getByRole('button', { name: 'Save' }).isDisabled()).toBe(true)
  await notes.getByRole('textbox').fill('I own checkout.')
  await app.server.request('PUT', '/api/memory', { text: 'Likes charts.', instructions: 'Note little.' })
  await notes.getByText('changed while you were typing').waitFor()
  expect(await notes.getByRole('textbox').inputValue()).toBe('I own checkout.')
  await expectAccessible(page)

  const stored = () => app.server.get('/api/memory')
  for (const [button, text] of [
    ['Save', 'I own checkout.'],
    ['Clear', ''],
    ['Undo', 'I own checkout.'],
  ]) {
    await press(notes, button)
    await eventually(stored).toMatchObject({ text })
  }
  await press(page, 'Reset')
  const { defaultInstructions } = await stored()
  await eventually(() => page.getByRole('textbox', { name: /^Instructions/ }).inputValue()).toBe(defaultInstructions)
})

test('after a restart with no model, it says how to set one, and an answer that was cut off can be read', async () => {
  const [usual, folder] = [app.server, scratchFolder()]
  model.play(inTurn([{ text: 'Let me think about it', until: new Promise(() => {}) }]))
  const before = await startTestServer({ env: model.env, data: folder.path })
  const { body } = await before.request('POST', '/api/chats', { question: 'Why so slow?' })
  await before.close()
  app.server = await startTestServer({ data: folder.path })
  try {
    const page = await app.open(`/setup?chat=${body.chatId}`)
    const panel = panelOf(page)
    await panel.getByRole('heading', { name: 'Why so slow?' }).waitFor()
    await panel.getByText('Cut off', { exact: true }).waitFor()
    await panel
      .getByRole('region', { name: /Ollama/ })
      .getByText('TRACEHOUND_MODEL=compatible:')
      .waitFor()
    expect(await panel.getByRole('button', { name: 'Ask again' }).count()).toBe(0)
    await expectAccessible(page)
    await page.close()
  } finally {
    await app.server.close()
    folder.remove()
    app.server = usual
  }
})
