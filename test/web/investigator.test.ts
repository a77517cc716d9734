import { afterAll, expect, test } from 'vitest'
import { investigate, investigating, REFUND_RULE, refundTurn } from '../support/investigator.ts'
import { startModelServer } from '../support/model-server.ts'
import { finish } from '../support/script.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

let model
const app = setUpApp(
  () => ({ investigator: { turnsPerRun: 20 } }),
  async () => {
    model = await startModelServer('compatible', investigating())
    return model.env
  },
)
afterAll(() => model.close())

const WATCH = 'The agent promises a <b>refund</b> that it did not issue'
const press = (within, name) => within.getByRole('button', { name, exact: true }).click()
const follow = (within, name) => within.getByRole('link', { name }).click()
const draftIn = (page) => page.getByRole('region', { name: /^Drafted rule/ })
const jobIn = (page, name) => page.locator('.job').filter({ has: page.getByRole('heading', { name }) })
const stateIn = (page) => page.locator('.run-facts').getByRole('status').innerText()
const sendTo = (project, turns) => app.server.send(request(turns.flat(), { 'service.name': project }))
const loopTurn = (trace) => agentTurn([...times(9, () => call('search', {}, [])), say('None.')], { trace })

test('a watch leads to a run, the run to a draft, and the accepted draft to a rule of one project', async () => {
  await sendTo('shop', [refundTurn(1), refundTurn(2), refundTurn(3, { issued: true }), loopTurn(4)])
  await sendTo('outlet', [refundTurn(5), refundTurn(6)])
  let release
  const held = new Promise<void>((resolve) => {
    release = resolve
  })
  model.play(investigating({ read: () => held }))

  const page = await app.open('/rules?project=shop', { viewport: { width: 1440, height: 900 } })
  await page.getByRole('table', { name: 'Rules' }).waitFor()
  await page.keyboard.press('g')
  await page.keyboard.press('v')
  await page.getByText('The price is unknown, so only the token budget holds').waitFor()
  expect(await page.getByRole('switch').isChecked()).toBe(false)
  await page.getByLabel('What to watch for').fill(`  ${WATCH} `)
  await page.keyboard.press('Enter')
  await page.getByText(WATCH).waitFor()
  expect(model.requests).toEqual([])

  await press(page, 'Run now')
  const reading = jobIn(page, 'Read turns')
  await reading.getByText('running', { exact: true }).waitFor()
  release()
  await eventually(() => stateIn(page)).toBe('done')
  const found = reading.getByRole('list', { name: 'What it found' }).getByRole('listitem')
  expect(await found.allInnerTexts()).toEqual([expect.stringContaining('new issue'), expect.stringContaining('Joined')])
  expect(await reading.getByRole('list', { name: 'What it read' }).innerText()).toContain(
    'It could be a case of the watch',
  )
  await jobIn(page, 'Explain an issue').first().getByRole('link', { name: 'Read the report' }).waitFor()
  await expectAccessible(page)
  await eventually(() =>
    app.server.sql("FROM turns WHERE project = 'tracehound' AND output LIKE '%never made%'"),
  ).toHaveLength(1)
  await follow(reading, 'Its own trace')
  await page.getByText('read_turn').first().waitFor()
  expect(page.url()).toContain('project=tracehound')

  await page.goto('/rules?project=shop')
  await follow(page, 'Review it')
  const draft = draftIn(page)
  await draft.getByText('It catches 2 of 2 turns that prompted it, and no other.').waitFor()
  await draft.locator('.sql-keyword').first().waitFor()
  await page.getByRole('link', { name: 'Investigator 1 drafted' }).waitFor()
  await page.getByRole('link', { name: 'Found in 2 turns of shop' }).waitFor()
  expect(await page.getByRole('table', { name: 'Runs' }).innerText()).toMatch(/done.*A person.*2 findings.*1 draft/s)

  await sendTo('shop', [refundTurn(7)])
  await press(draft, 'Test again')
  const other = draft.getByRole('list', { name: 'Other matches' }).getByRole('link')
  expect(await other.getAttribute('href')).toContain(`/turns/${traceIdOf(7)}?project=shop&span=`)
  await draft.getByLabel('Rule id').fill('tool-loop')
  await press(draft, 'Accept the rule')
  await draft.getByText('there is a rule tool-loop already').waitFor()
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('409')])
  await expectAccessible(page)
  await draft.getByLabel('Rule id').fill(' False refund ')
  await page.keyboard.press('Enter')

  await follow(draft, 'false-refund')
  await page.getByText('It runs in that project alone').waitFor()
  await page.goto('/rules/false-refund')
  await press(page, 'Edit the rule')
  await press(page, 'Test on history')
  await page.getByText('It matches 3 of 5 turns in shop.').waitFor()
  await page.getByLabel('Title').fill('A false refund')
  await press(page, 'Save the rule')
  await page.getByRole('button', { name: 'Edit the rule' }).waitFor()
  await follow(page, 'an issue in shop')
  await page.waitForURL('**/issues/*')
  await page.getByRole('link', { name: 'false-refund' }).first().waitFor()
})

test('on a phone, a draft that is too wide warns and is dismissed with a reason, and a watch is removed', async () => {
  await sendTo('market', [refundTurn(11), refundTurn(12), refundTurn(13, { issued: true })])
  await app.server.request('POST', '/api/watches', { text: 'False refunds', project: 'market' })
  const rule = { ...REFUND_RULE, sql: REFUND_RULE.sql.replace(/AND NOT EXISTS.*/, '') }
  model.play(investigating({ draft: () => finish('See [this](https://elsewhere.invalid).', { rule }) }))
  await investigate(app.server, { project: 'market' })

  const page = await app.open('/investigator?project=market', { viewport: { width: 390, height: 800 } })
  const draft = draftIn(page)
  await draft.getByText('It matches 1 turn that a model read as healthy.').waitFor()
  expect(await draft.getByRole('link', { name: 'this' }).count()).toBe(0)
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390)
  await press(draft, 'Dismiss')
  await page.getByLabel('Reason').fill('It matches real refunds too')
  await page.keyboard.press('Enter')
  await eventually(() => draft.getByRole('status').allInnerTexts()).toEqual([
    expect.stringMatching(/dismissed\s+It matches real refunds too/),
  ])

  await press(page, 'Remove')
  await press(page, 'Remove the watch')
  await page.getByText('False refunds').first().waitFor({ state: 'detached' })
  await press(page, 'Run now')
  await page.getByText('There is nothing to do in market').waitFor()
})

test('a run waits for the budget, is resumed and cancelled, and switching on asks first', async () => {
  await sendTo('depot', [refundTurn(21)])
  model.play(investigating({ read: () => ({ text: 'Reading', until: new Promise(() => {}) }) }))
  const page = await app.open('/investigator?project=depot')
  await press(page, 'Settings')
  expect(await page.getByLabel('Turns to read in a run').isEditable()).toBe(false)
  await page.getByText('Fixed by the config file').waitFor()
  await page.getByLabel('Tokens a day').fill('1')
  await press(page, 'Save the settings')
  await page.getByRole('dialog').waitFor({ state: 'detached' })

  await page.keyboard.press('Control+k')
  await page.getByRole('option', { name: 'Run the investigator now' }).click()
  await eventually(() => stateIn(page)).toBe('waiting')
  expect(model.requests).toEqual([])
  await page.goBack()
  await page.getByText("Paused by today's budget").waitFor()
  await page.goForward()
  await app.server.request('PUT', '/api/investigator', { dailyTokens: 500_000 })
  await press(page, 'Resume')
  await eventually(() => stateIn(page)).toBe('running')
  await press(page, 'Cancel the run')
  await eventually(() => stateIn(page)).toBe('cancelled')

  model.play(investigating())
  await follow(page.getByRole('navigation', { name: 'Breadcrumb' }), 'Investigator')
  await page.getByRole('switch').click()
  expect(await page.getByRole('dialog').innerText()).toMatch(
    /spends your money.*500,000 tokens.*trace content.*compatible:scripted/s,
  )
  expect((await app.server.get('/api/investigator')).settings.enabled).toBe(false)
  await expectAccessible(page)
  await press(page, 'Switch it on')
  await page.getByRole('row', { name: /done.*Schedule/ }).waitFor()
  await page.getByRole('switch', { checked: true }).click()
  await page.getByText('It is off, and runs only when you ask').waitFor()
})

test('without a model it says how to set one, and a run that does not exist is named as such', async () => {
  const withModel = app.server
  app.server = await startTestServer()
  try {
    const page = await app.open('/investigator?page=7')
    await page.getByText('export ANTHROPIC_API_KEY').waitFor()
    expect(await page.getByRole('button', { name: 'Run now' }).isDisabled()).toBe(true)
    await expectAccessible(page)
    await page.goto('/runs/nope')
    await page.getByRole('heading', { name: 'no such run' }).waitFor()
    expect(app.problems.splice(0)).toEqual([expect.stringContaining('404')])
    await page.close()
  } finally {
    await app.server.close()
    app.server = withModel
  }
})
