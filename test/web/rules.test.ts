import { expect, test } from 'vitest'
import { agentTurn, call, fail, request, say, times } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const app = setUpApp(() => ({ overrides: [{ tool: 'poll', rules: { 'tool-loop': { minRepeats: 9 } } }] }))

const press = (page, name) => page.getByRole('button', { name, exact: true }).click()
const fill = (page, label, text) => page.getByRole('main').getByLabel(label, { exact: true }).fill(text)

async function titlesIn(project, rule) {
  const { issues } = await app.server.get(`/api/issues?project=${project}`)
  return issues.filter((issue) => issue.rule === rule).map((issue) => issue.title)
}

test('a threshold is previewed, saved, moved to another tool and removed', async () => {
  const loop = (tool, trace) => agentTurn([...times(5, () => call(tool, {}, [])), say('None.')], { trace })
  await app.server.send(request([...loop('search', 1), ...loop('browse', 2)]))
  const [first] = await app.server.sql("SELECT finding_id FROM findings WHERE rule = 'tool-loop' ORDER BY turn_id")
  await app.server.request('PUT', `/api/findings/${first.finding_id}/mark`, { mark: 'right' })
  const loops = async () => (await titlesIn('shop', 'tool-loop')).map((title) => title.split(' ')[0]).sort()
  const page = await app.open('/rules')
  await page
    .getByRole('row', { name: /^tool-loop/ })
    .getByText('100% (1 of 1)')
    .waitFor()
  await page.getByRole('link', { name: 'tool-loop' }).click()
  const tunings = page.getByRole('region', { name: 'Tunings' }).getByRole('listitem')
  await eventually(() => tunings.allInnerTexts()).toEqual([expect.stringMatching(/poll.*minRepeats 9.*config file/s)])
  expect(await tunings.getByRole('button').count()).toBe(0)
  await fill(page, 'Tool', 'poll')
  await eventually(() => page.getByLabel('minRepeats').inputValue()).toBe('9')

  await fill(page, 'Tool', ' search ')
  await fill(page, 'minRepeats', '1')
  expect(await page.getByRole('alert').innerText()).toMatch(/^minRepeats: /)
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('400')])

  const changed = (name) => page.getByRole('list', { name }).getByRole('link')
  await fill(page, 'minRepeats', '6')
  await page.getByText('It would lose 1 finding that people marked right.').waitFor()
  await expectAccessible(page)
  await changed('No longer flagged').click()
  await page.waitForURL(/\/turns\/0+1\?.*finding=/)
  await page.goBack()
  await page.getByText('In all 2 closed turns').waitFor()
  expect(await loops()).toEqual(['browse', 'search'])
  await press(page, 'Save')
  await eventually(loops).toEqual(['browse'])

  await press(page, 'Edit')
  await fill(page, 'Tool', 'browse')
  await changed('Newly flagged')
    .getByText(/^search/)
    .waitFor()
  await changed('No longer flagged')
    .getByText(/^browse/)
    .waitFor()
  await press(page, 'Save')
  await eventually(loops).toEqual(['search'])
  await press(page, 'Remove')
  await press(page, 'Save')
  await eventually(loops).toEqual(['browse', 'search'])
})

test('a rule says what it cannot see, and how to mend that', async () => {
  const turn = agentTurn([call('search', {}, []), say('None.')], { trace: 9, content: false })
  await app.server.send(request(turn, { 'service.name': 'blind' }))
  const page = await app.open('/rules?project=blind')
  const row = page.getByRole('row', { name: /^tool-loop.*\d gaps?/ })
  await row.getByRole('link', { name: 'tool-loop' }).click()
  await page.getByRole('heading', { name: 'tool-loop' }).waitFor()
  const coverage = page.getByRole('region', { name: 'Coverage' })
  await eventually(() => coverage.innerText()).toMatch(/100% of tool calls carry no arguments\s+Remedy: \w/)
  const sessions = page.getByRole('link', { name: 'Show its sessions' })
  expect(await sessions.getAttribute('href')).toBe('/sessions?project=blind&rule=tool-loop')
})

test('a switch holds for the chosen project, and switching back leaves no tuning', async () => {
  const page = await app.open('/rules?project=shop')
  const row = page.getByRole('row', { name: /^slow-turn/ })
  const tunings = async () => (await app.server.get('/api/rules')).rules.find(({ id }) => id === 'slow-turn').tunings
  await row.getByRole('switch', { checked: true }).click()
  await row.getByText('tuned').waitFor()
  expect(await tunings()).toEqual([{ project: 'shop', options: { enabled: false } }])
  await page.reload()
  await row.getByRole('switch', { checked: false }).click()
  await eventually(tunings).toEqual([])
})

test('a SQL rule is written, tested, saved, edited and deleted', async () => {
  const steps = [fail('refund', {}, 'not allowed'), say('Sorry, the refund failed.')]
  await app.server.send(request(agentTurn(steps, { trace: 3 }), { 'service.name': 'own' }))
  const page = await app.open('/rules?project=own')
  await page.getByRole('link', { name: 'Write a rule' }).click()
  const example = await page.getByLabel('SQL', { exact: true }).innerText()

  await fill(page, 'SQL', 'SELECT turn_id FROM turns')
  await press(page, 'Test on history')
  expect(await page.getByRole('alert').innerText()).toMatch(/returns no `span_ids`.*A rule returns/s)
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('400')])

  await fill(page, 'SQL', example)
  await press(page, 'Test on history')
  await page.getByText('It matches 1 of 1 turn, and would raise 1 issue.').waitFor()
  expect(await page.getByRole('link', { name: /refund failed/ }).getAttribute('href')).toMatch(/^\/turns\/0+3\?.*span=/)

  await fill(page, 'Id', 'tool-loop')
  await page.getByText('There is a rule with this id already').waitFor()
  await fill(page, 'Id', 'tool-fails')
  await fill(page, 'Title', 'A tool fails')
  await press(page, 'Save the rule')
  await eventually(() => titlesIn('own', 'tool-fails')).toEqual(['A tool fails (refund)'])

  await press(page, 'Edit the rule')
  await fill(page, 'Title', 'A tool broke')
  await press(page, 'Save the rule')
  await eventually(() => titlesIn('own', 'tool-fails')).toEqual(['A tool broke (refund)'])

  await press(page, 'Delete the rule')
  await press(page, 'Delete for good')
  await page.getByRole('table', { name: 'Rules' }).waitFor()
  await page.getByRole('link', { name: 'tool-fails' }).waitFor({ state: 'detached' })
  await eventually(() => titlesIn('own', 'tool-fails')).toEqual([])
})

test('a rule that fails says so above the issues', async () => {
  await app.server.send(request(agentTurn([say('Hello.')], { trace: 4 }), { 'service.name': 'calm' }))
  const sql = 'SELECT turn_id, [] AS span_ids, name AS message, name::INT AS group_by FROM turns'
  await app.server.request('PUT', '/api/rules/brittle', { sql })
  await app.server.settle()
  const page = await app.open('/issues?project=calm')
  await page.getByRole('status').getByRole('link', { name: 'brittle' }).click()
  expect(await page.getByRole('alert').innerText()).toContain('This rule failed')
})
