import { afterAll, expect, test } from 'vitest'
import { hand, investigate, investigating, REFUND_TITLE, refundTurn, reportOf } from '../support/investigator.ts'
import { startModelServer } from '../support/model-server.ts'
import { agentTurn, call, request, say, T0, times } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const model = await startModelServer('compatible', investigating())
afterAll(() => model.close())
const app = setUpApp(undefined, () => model.env)

let nextTrace = 100
async function sendLoop(project, options = {}) {
  const steps = [...times(5, () => call('search', { query: 'boots' }, [])), say('None, sorry.')]
  await app.server.send(request(agentTurn(steps, { trace: nextTrace++, ...options }), { 'service.name': project }))
  return (await app.server.get(`/api/issues?project=${project}&state=all`)).issues[0].issueId
}
const reporting = (changes) =>
  investigating({ explain: (job) => (job.values.length > 0 ? hand({ ...reportOf(job), ...changes }) : null) })
const button = (within, name) => within.getByRole('button', { name, exact: true })
const reportOn = (page) => page.getByRole('region', { name: "The investigator's report" })

test('an issue is explained at a button, and the evidence can be followed and run again', async () => {
  const issueId = await sendLoop('looping')
  const page = await app.open(`/issues/${issueId}`, { permissions: ['clipboard-read', 'clipboard-write'] })
  model.play(() => ({ text: 'I will not.', stop: 'refusal' }))
  await button(page, 'Explain this issue').click()
  await page.getByText('The investigator failed at explaining this issue.').waitFor()

  let release: (nothing?: unknown) => void
  const held = new Promise((resolve) => {
    release = resolve
  })
  const script = reporting({ cause: 'It is <b>lost</b>, says [a page](https://example.com/).' })
  model.play((asked) => held.then(() => script(asked)))
  await page.keyboard.press('e')
  await page.getByText('The investigator is explaining this issue').waitFor()
  release()
  const report = reportOn(page)
  await report.getByRole('heading', { name: 'Fix to the prompt' }).waitFor()
  expect(await report.innerText()).toMatch(/real problem.*medium confidence.*<b>lost<\/b>.*As filed: 1 row/s)
  expect(await report.locator('a[href*="example.com"]').count()).toBe(0)

  const [filed] = (await app.server.get(`/api/issues/${issueId}/investigation`)).reports
  await button(report, 'Copy as a prompt for my coding agent').click()
  await eventually(() => page.evaluate('navigator.clipboard.readText()')).toBe(filed.prompt)

  await app.server.send(request(agentTurn([say('Hello.')], { trace: 99 }), { 'service.name': 'looping' }))
  await button(report, 'Run again').click()
  await report.getByText('Now: 2 rows').waitFor()
  await expectAccessible(page)
  const hrefOf = (name) => report.getByRole('link', { name }).getAttribute('href')
  expect(await Promise.all(['Its own trace', 'Its run', 'Open in SQL'].map(hrefOf))).toEqual([
    `/turns/${filed.traceId}?project=tracehound`,
    `/runs/${filed.runId}`,
    expect.stringContaining('/sql?sql=SELECT'),
  ])
  await report.getByRole('listitem').nth(2).getByRole('link').click()
  await page.waitForURL(new RegExp(`span=${filed.evidence.spans[2].spanId}`))
})

test('a report goes out of date, and a false alarm is muted with its cause', async () => {
  model.play(investigating())
  const issueId = await sendLoop('polling')
  await investigate(app.server, { issueId })
  await app.server.request('PUT', `/api/issues/${issueId}/state`, { state: 'resolved' })
  await sendLoop('polling', { start: Date.now() - T0 + 1000 })
  const page = await app.open(`/issues/${issueId}`)
  const report = reportOn(page)
  await report.getByText('outdated', { exact: true }).waitFor()

  model.play(reporting({ verdict: 'false-alarm', fix_target: 'rule', cause: 'The search is meant to be polled.' }))
  await button(report, 'Explain again').click()
  await report.getByText('The rule may be wrong.').waitFor()
  expect(await report.getByRole('link', { name: 'Tune the rule' }).getAttribute('href')).toBe('/rules/tool-loop')
  await button(report, '1 earlier report').click()
  await report.getByRole('article').getByText('real problem').waitFor()
  await button(report, 'Mute as a false alarm').click()
  await page.keyboard.press('Enter')
  await page.getByText('Reason: False alarm: The search is meant to be polled.').waitFor()
  // It closes once the whole page has caught up, and takes the keys until then.
  await page.getByRole('dialog').waitFor({ state: 'hidden' })

  await page.keyboard.press('u')
  await button(page, 'Mute').waitFor()
  await page.keyboard.press('m')
  await page.getByRole('dialog').waitFor()
  await page.keyboard.type('Known, unfixable\n')
  await page.getByText('Reason: Known, unfixable').waitFor()
  await page.goto('/issues?project=polling&state=muted')
  await page.getByRole('row', { name: /report: false alarm/ }).waitFor()
})

test("a model's findings are marked wherever they show, and lead to no rule's page", async () => {
  model.play(investigating({ draft: () => ({ text: 'No.', stop: 'refusal' }) }))
  await app.server.send(request([...refundTurn(1), ...refundTurn(2), ...refundTurn(3, { issued: true })]))
  await investigate(app.server, { project: 'shop' })
  await app.server.send(request(refundTurn(4)))
  const page = await app.open('/issues?project=shop')
  const row = page.getByRole('row', { name: REFUND_TITLE })
  expect(await row.innerText()).toMatch(/invented-fact\s+by a model\s+report.*at least 2 turns/s)

  await row.getByRole('link').click()
  await page.getByText('A model found it in 2 turns, having read 3.').waitFor()
  await page.getByText('of the turns that a model read').first().waitFor()
  const examples = page.getByRole('region', { name: 'Examples' })
  expect(await examples.getByText('by a model').count()).toBe(2)
  model.play(investigating())
  await button(page, 'Draft a rule').click()
  await page.getByRole('region', { name: /^Drafted rule/ }).waitFor()
  expect(await page.locator('a[href^="/rules/"]').count()).toBe(0)
  await expectAccessible(page)

  await page.getByRole('link', { name: 'See the proof' }).click()
  await page.locator('.finding-row').getByText('by a model').waitFor()
  const card = page.locator('.finding')
  await card.getByText('by a model').waitFor()
  await button(card, 'Right').click()
  await eventually(() => app.server.sql("SELECT rule FROM findings WHERE mark = 'right'")).toEqual([
    { rule: 'invented-fact' },
  ])

  await page.goto(
    `/sql?sql=${encodeURIComponent('SELECT DISTINCT rule, project FROM findings WHERE model IS NOT NULL')}`,
  )
  await page.getByRole('link', { name: 'by a model invented-fact' }).click()
  await page.waitForURL(/\/sessions\?.*rule=invented-fact/)
  await eventually(() => page.locator('tbody tr').getByText('by a model').count()).toBe(2)
  await page.locator('.filter-chip').getByText('by a model').waitFor()
})
