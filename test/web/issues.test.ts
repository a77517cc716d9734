import { expect, test } from 'vitest'
import { agentTurn, call, request, say, T0, times, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()

const MINUTE = 60_000
const loop = (tool = 'search') => [...times(5, () => call(tool, { query: 'boots' }, [])), say('None, sorry.')]
let nextTrace = 1

/** Resolving goes by the clock, so these turns do too. */
async function send(project, steps, { afterMs = -60 * MINUTE, ...options } = {}) {
  const trace = nextTrace++
  const spans = agentTurn(steps, { trace, start: Date.now() - T0 + afterMs, ...options })
  await app.server.send(request(spans, { 'service.name': project }))
  return traceIdOf(trace)
}

async function openIssue(project, options = {}) {
  const page = await app.open(`/issues?project=${encodeURIComponent(project)}`, options)
  await page.locator('tbody tr a').first().click()
  await page.getByRole('region', { name: 'Examples' }).waitFor()
  return page
}

const press = (page, name) => page.getByRole('button', { name, exact: true }).click()
const goTo = (page, name) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click()

test('two clicks lead from the list to the proving span, and the finding leads back', async () => {
  await send('path', loop(), { question: 'Any socks?', afterMs: -50 * MINUTE })
  const turnId = await send('path', [...loop().slice(0, -1), ...loop()], { question: 'Any boots?' })
  await send('path', [say('Let me check that for you.')])
  const page = await app.open('/?project=path')
  const column = (title) => page.locator(`td[data-title="${title}"]`).allInnerTexts()
  await eventually(() => column('Issue')).toEqual([
    expect.stringMatching(/search.*tool-loop/s),
    expect.stringContaining('announced-step'),
  ])
  expect(await column('Sessions')).toEqual(['2\n2 turns', '1\n1 turn'])
  expect(await column('Wasted')).toEqual([expect.stringMatching(/\$.*\n1,560 tokens/), '–'])
  await page.getByRole('img', { name: 'No clear change: 2 turns' }).waitFor()

  await page.getByRole('link', { name: /^search/ }).click()
  await page.getByText('by more than chance').waitFor()
  const issueUrl = page.url()
  await page.getByRole('link', { name: 'See the proof' }).click()
  await page.getByRole('complementary').getByRole('heading', { name: 'search', exact: true }).waitFor()
  const [finding] = await app.server.sql(
    `SELECT finding_id, span_ids FROM findings WHERE turn_id = '${turnId}' AND rule = 'tool-loop'`,
  )
  const { pathname, searchParams } = new URL(page.url())
  expect([pathname, searchParams.get('finding')]).toEqual([`/turns/${turnId}`, finding.finding_id])
  expect(finding.span_ids).toContain(searchParams.get('span'))
  await page.getByRole('link', { name: 'See the issue' }).click()
  await page.waitForURL(issueUrl)

  await page.getByRole('region', { name: 'Examples' }).waitFor()
  const focused = async (key) => {
    await page.keyboard.press(key)
    return page.evaluate(() => document.activeElement.textContent)
  }
  expect([await focused('j'), await focused('j'), await focused('k')]).toEqual([
    'Any boots?',
    'Any socks?',
    'Any boots?',
  ])

  const chart = page.getByRole('slider')
  await chart.press('End')
  expect(await chart.getAttribute('aria-valuetext')).toContain('Affected 100%. 1 of 1 turn')
  await chart.press('Enter')
  await page.waitForURL(/\/sessions\?.*issue=/)
  await eventually(() => page.locator('.row-link').allInnerTexts()).toEqual(['Any socks?'])
})

test('rows stay where they are until the reader updates the ranking', async () => {
  await send('steady', [say('Let me check that for you.')])
  const page = await app.open('/issues?project=steady')
  const rules = () => page.locator('.issue-severity').allInnerTexts()
  await eventually(rules).toEqual(['announced-step'])
  await send('steady', loop())
  await eventually(rules).toEqual(['announced-step', 'tool-loop'])
  await press(page, 'Update the ranking')
  await eventually(rules).toEqual(['tool-loop', 'announced-step'])
})

test('waste that could not be measured is unknown, not nothing', async () => {
  const modelAttributes = { 'gen_ai.usage.input_tokens': undefined, 'gen_ai.usage.output_tokens': undefined }
  await send('uncounted', [call('read', {}, 'word '.repeat(20_000)), say('It is long.')], { modelAttributes })
  const page = await app.open('/issues?project=uncounted')
  const waste = page.getByRole('row', { name: 'oversized-result' }).locator('[data-title="Wasted"]')
  await eventually(() => waste.allInnerTexts()).toEqual(['unknown'])
})

test('a resolved issue regresses with a later turn', async () => {
  await send('fixed', loop())
  const page = await openIssue('fixed')
  await page.keyboard.press('r')
  await page.getByText('0 clean turns since the fix').waitFor()
  const trend = page.getByRole('region', { name: 'Rate over time' })
  const [label, chart] = [await trend.getByText('Resolved').boundingBox(), await trend.locator('figure').boundingBox()]
  expect(label.x + label.width).toBeLessThanOrEqual(chart.x + chart.width)
  await goTo(page, 'Issues')
  await page.getByRole('button', { name: 'Resolved 1' }).waitFor()

  await send('fixed', loop(), { afterMs: MINUTE })
  await page.getByRole('button', { name: 'Regressed 1' }).click()
  await page.getByRole('row', { name: /regressed/ }).click()
  await page.getByText('it came back').waitFor()
  const [latest] = await app.server.sql("SELECT turn_id FROM turns WHERE project = 'fixed' ORDER BY start_time DESC")
  expect(await page.getByRole('link', { name: 'See such a turn' }).getAttribute('href')).toContain(latest.turn_id)
})

test('an issue can be resolved as of an earlier time, on the clock of the viewer', async () => {
  await send('earlier', loop(), { afterMs: -180 * MINUTE })
  await send('earlier', [say('Hello.')], { afterMs: -30 * MINUTE })
  const page = await openIssue('earlier', { timezoneId: 'Asia/Kolkata' })
  const inKolkata = (minutesAgo) => new Date(Date.now() + (330 - minutesAgo) * MINUTE).toISOString().slice(0, 16)
  await press(page, 'Fixed since…')
  await page.getByLabel('The fix went live').fill(inKolkata(240))
  await page.getByText('it will count as regressed').waitFor()
  await page.getByLabel('The fix went live').fill(inKolkata(60))
  await press(page.getByRole('dialog'), 'Resolve')
  await page.getByText('1 clean turn since the fix').waitFor()
})

test('a muted issue leaves the list until it is reopened', async () => {
  await send('noisy', loop())
  const page = await openIssue('noisy')
  await press(page, 'It needs a model. How to set one')
  await page.getByText('TRACEHOUND_MODEL').first().waitFor()
  await press(page, 'Mute')
  await page.getByRole('dialog').getByRole('textbox').press('Enter')
  await page.getByText('Muted.').waitFor()
  await goTo(page, 'Issues')
  await page.getByRole('heading', { name: /No open issues/ }).waitFor()
  await press(page, 'Muted 1')
  await page.reload()
  await page.getByRole('button', { name: 'Muted 1', pressed: true }).waitFor()
  await page.getByRole('row', { name: /muted/ }).click()
  await press(page, 'Reopen')
  await page.getByRole('button', { name: 'Resolve', exact: true }).waitFor()
})

test('marks make the precision of a rule', async () => {
  const turnId = await send('marked', loop())
  await send('marked', loop())
  const rules = await app.open('/rules?project=marked')
  const precision = async () => {
    await rules.reload()
    return rules
      .getByRole('row', { name: /^tool-loop/ })
      .locator('[data-title="Precision"]')
      .innerText()
  }
  expect(await precision()).toBe('no marks yet')

  const page = await openIssue('marked')
  for (const button of await page.getByRole('button', { name: 'Right' }).all()) await button.click()
  await eventually(precision).toBe('100% (2 of 2)')
  await page.goto(`/turns/${turnId}?finding=first`)
  await press(page, 'Wrong')
  await eventually(precision).toBe('50% (1 of 2)')
  await page.getByRole('button', { name: 'Wrong', exact: true, pressed: true }).click()
  await eventually(precision).toBe('100% (1 of 1)')
})

test('no findings do not pass for health when data was missing', async () => {
  await send('blind', [call('search', {}, []), say('None.')], { content: false })
  const page = await app.open('/issues?project=blind')
  await page.getByRole('heading', { name: 'No open issues in what could be checked' }).waitFor()
  const gaps = page.getByRole('region', { name: 'Coverage gaps' }).getByRole('listitem')
  expect(await gaps.filter({ hasText: '100% of tool calls carry no arguments' }).innerText()).toContain('tool-loop')
})

test('the coverage gaps of our own agents show only in their project', async () => {
  for (const project of ['gappy', 'tracehound']) await send(project, loop(), { content: false })
  const gapsAt = async (path) => (await app.open(path)).getByText('Some rules could not check').innerText()
  expect(await gapsAt('/issues?project=tracehound')).toContain('in tracehound')
  const ofAll = await gapsAt('/issues')
  expect(ofAll).toContain('gappy')
  expect(ofAll).not.toContain('tracehound')
})

test('the start of an id, as the terminal shows it, opens the issue', async () => {
  await send('short', loop())
  const [{ issueId }] = (await app.server.get('/api/issues?project=short')).issues
  const page = await app.open(`/issues/${issueId.slice(0, 8)}`)
  await page.getByRole('region', { name: 'Examples' }).waitFor()
  expect(new URL(page.url()).pathname).toBe(`/issues/${issueId}`)
  // It is first tried as a whole id.
  expect([...new Set(app.problems.splice(0))]).toEqual([expect.stringContaining('404')])
})

test('markup in a title stays text, and fits a phone', async () => {
  const markup = `<img src=x onerror=alert(1)>${'w'.repeat(45)}`
  await send(markup, loop(markup), { question: '<script>alert(2)</script>' })
  const page = await openIssue(markup, { viewport: { width: 360, height: 740 } })
  const check = async () => {
    expect(await page.locator('main :is(img, script)').count()).toBe(0)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
  }
  expect(await page.getByRole('heading', { level: 1 }).innerText()).toContain('<img src=x onerror=alert(1)>')
  await check()
  const proof = await page.getByRole('link', { name: 'See the proof' }).boundingBox()
  expect(proof.y + proof.height).toBeLessThan(740)
  await page.goBack()
  await page.getByRole('row', { name: '<img src=x' }).waitFor()
  await check()
})

test('the list goes on past its first page, and a page past the end leads to the last', async () => {
  const turns = Array.from({ length: 52 }, (_, index) => agentTurn(loop(`tool${index}`), { trace: nextTrace++ }))
  await app.server.send(request(turns.flat(), { 'service.name': 'many' }))
  const page = await app.open('/issues?project=many&page=9')
  const rows = () => page.locator('tbody tr').count()
  await page.getByText('51–52 of 52').waitFor()
  await eventually(rows).toBe(2)
  await press(page, 'Previous')
  await eventually(rows).toBe(50)
  await page.keyboard.press(']')
  await eventually(rows).toBe(2)
})
