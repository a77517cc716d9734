import { beforeAll, expect, test } from 'vitest'
import { agentTurn, call, fail, request, say, T0, times } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()

const HOUR = 3_600_000
const START = Date.UTC(2021, 2, 10)
const DAY = '/overview?from=2021-03-10T00:00:00Z&to=2021-03-11T00:00:00Z'
const MARKUP = `<img src=x>${'w'.repeat(50)}`

beforeAll(async () => {
  const unpriced = { attributes: { 'gen_ai.request.model': 'home-made' } }
  const turns = [
    ['Yesterday', -2, [say('Hello.')]],
    ['Looping', 0, [...times(4, () => call('search', {}, '[]')), say('Nothing.')]],
    ['Fine', 0.5, [call('stock', {}, '3'), say('Three.', unpriced)]],
    ['Failing', 23, [fail('stock', {}, 'timeout'), call(MARKUP, {}, '1'), say('Sorry, that failed.')]],
  ]
  const spans = turns.flatMap(([question, hour, steps], index) =>
    agentTurn(steps, { trace: index + 1, start: START - T0 + hour * HOUR, question }),
  )
  await app.server.send(request(spans))
})

async function expectSessions(page, questions) {
  await page.getByRole('heading', { level: 1, name: 'Sessions' }).waitFor()
  await eventually(async () => (await page.locator('.row-link').allInnerTexts()).sort()).toEqual(questions)
  await page.goBack()
}

const headlines = (page) => page.getByRole('list', { name: 'Headline figures' }).getByRole('link')

test('every figure, point and row leads to the sessions behind it', async () => {
  const page = await app.open(DAY, { timezoneId: 'UTC' })
  await eventually(() => headlines(page).allInnerTexts()).toEqual([
    expect.stringMatching(/Turns\n3\n.*×3\.0 from 1/s),
    expect.stringMatching(/33%.*33 pt from 0%/s),
    expect.stringContaining('670 ms'),
    expect.stringContaining('1.2K'),
    'Cost\n≥ $0.0018\nPartial: 120 tokens with no price',
  ])
  await headlines(page).nth(1).click()
  await expectSessions(page, ['Looping'])

  const turns = page.getByRole('slider', { name: 'Turns per hour' })
  await turns.click({ position: { x: 3, y: 20 } })
  await expectSessions(page, ['Fine', 'Looping'])

  const flagged = page.getByRole('slider', { name: 'Flagged rate per hour' })
  await flagged.press('ArrowLeft')
  expect(await flagged.getAttribute('aria-valuetext')).toMatch(/22:00.*Flagged unknown/)
  await flagged.press('Home')
  await flagged.getByText('1 of 2 turns').waitFor()
  await flagged.press('Enter')
  await expectSessions(page, ['Looping'])

  await page.getByRole('link', { name: 'home-made' }).click()
  await expectSessions(page, ['Fine'])
  await page
    .getByRole('row', { name: /^stock/ })
    .getByRole('link', { name: '50%' })
    .click()
  await expectSessions(page, ['Failing'])

  const tools = page.getByRole('region', { name: 'By tool' })
  await tools.getByRole('button', { name: 'Failures' }).click()
  await page.reload()
  await eventually(() => tools.locator('.row-link').allInnerTexts()).toEqual(['stock', 'search', MARKUP])
})

test('it opens on the latest turns however old, fits a phone, and takes a tap', async () => {
  const page = await app.open('/overview', { viewport: { width: 390, height: 800 }, hasTouch: true })
  await page.getByText('4 turns in 4 sessions').waitFor()
  const turns = page.getByRole('slider', { name: /^Turns/ })
  const { width } = await turns.boundingBox()
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390)
  await turns.tap({ position: { x: width - 3, y: 20 } })
  await expectSessions(page, ['Failing'])
})

test('a range that is wrong or empty says so, and offers the way back', async () => {
  const page = await app.open('/overview?last=soon')
  await page.getByRole('alert').getByText('“soon” is not a stretch of time').waitFor()
  await page.getByRole('button', { name: /^Time range/ }).click()
  await page.getByText('Last 24 hours').click()
  await page.waitForURL(/last=24h/)
  await page.getByRole('button', { name: 'Show the latest turns' }).click()
  await page.getByText('4 turns in 4 sessions').waitFor()
})
