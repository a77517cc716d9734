import { expect, test } from 'vitest'
import { agentTurn, call, request, say, T0, times, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()
const loop = times(20, () => call('search', {}, []))
const send = (project, turns) => app.server.send(request(turns.flat(), { 'service.name': project }))
const titlesOf = (page) => () => page.locator('.row-link').allInnerTexts()
const keysOf = (page) => Object.fromEntries(new URL(page.url()).searchParams)

test('filters are added, edited and dropped, and an empty list says which is in the way', async () => {
  await send('filters', [
    agentTurn([...loop, say('None.')], { trace: 1, question: 'Looping', userId: 'ann' }),
    agentTurn([call('refund', {}, 'ok', { ms: 20_000 }), say('Done.')], {
      trace: 2,
      start: 3_600_000,
      question: 'Slow',
      userId: 'bo',
    }),
  ])
  const page = await app.open('/sessions?project=filters', { timezoneId: 'Asia/Tokyo' })
  const titles = titlesOf(page)
  await eventually(titles).toEqual(['Looping', 'Slow'])
  expect(await page.getByRole('table').innerText()).not.toContain('filters')

  const badge = page.getByRole('button', { name: /tool-loop/ })
  expect(await badge.getAttribute('title')).toContain('search')
  await badge.click()
  await eventually(titles).toEqual(['Looping'])

  await page.keyboard.press('f')
  await page.getByPlaceholder('Filter by…').fill('dur')
  await page.keyboard.press('Enter')
  await page.getByLabel('At least').fill('a while')
  await page.keyboard.press('Enter')
  await page.getByRole('alert').getByText('Cannot read “a while”').waitFor()
  await page.getByLabel('At least').fill('0,25 min')
  await page.keyboard.press('Enter')
  await page.getByRole('button', { name: 'Rule tool-loop 1 session without it' }).click()
  await eventually(titles).toEqual(['Slow'])
  expect(keysOf(page)).toEqual({ project: 'filters', minDurationMs: '15000' })

  await page.getByRole('button', { name: 'bo', exact: true }).click()
  await page.getByRole('button', { name: 'Remove the filter Turn duration' }).click()
  await page.getByRole('button', { name: 'User bo' }).click()
  await page.getByPlaceholder('Find user…').fill('AN')
  await page.getByRole('option', { name: 'ann 1 session' }).click()
  await eventually(titles).toEqual(['Looping'])
  await page.getByRole('button', { name: 'Clear all' }).click()

  await page.getByRole('button', { name: 'Time range: All time' }).click()
  await page.getByRole('option', { name: 'Custom range…' }).click()
  await page.getByLabel('From').fill('2026-12-01T09:30')
  await page.getByRole('button', { name: 'Apply' }).click()
  await eventually(titles).toEqual(['Slow'])
  expect(Date.parse(keysOf(page).from)).toBe(T0 + 1_800_000)
  await page.goBack()
  await page.getByRole('button', { name: 'Sort: Flagged first' }).click()
  await page.getByRole('option', { name: 'Slowest turn' }).click()
  await eventually(titles).toEqual(['Slow', 'Looping'])
})

test('a search marks its match as text, and opens the session at that turn', async () => {
  const result = '{"note": "<b>\\u041f\\u043e\\u0441\\u044b\\u043b\\u043a\\u0430</b> lost"}'
  await send('search', [
    agentTurn([say('Hello.')], { trace: 10, session: 'parcel', question: 'Hi' }),
    agentTurn([call('track', {}, result), say('Sorry.')], { trace: 11, start: 5000, session: 'parcel' }),
    agentTurn([say('Up.')], { trace: 12, session: '..', question: 'Dots' }),
  ])
  const page = await app.open('/sessions')
  const box = page.getByRole('searchbox', { name: 'Search sessions' })
  expect(await page.getByRole('link', { name: 'Dots' }).getAttribute('href')).toBe(`/turns/${traceIdOf(12)}`)
  await page.keyboard.press('/')
  await page.keyboard.insertText('пос')
  await eventually(() => page.locator('mark').allInnerTexts()).toEqual(['Пос'])
  await page.keyboard.insertText('ылка')
  await eventually(() => page.locator('mark').allInnerTexts()).toEqual(['Посылка'])
  expect(await page.locator('.session-excerpt').textContent()).toBe('track result {"note": "<b>Посылка</b> lost"}')

  await page.getByRole('link', { name: 'Hi', exact: true }).click()
  await page.waitForURL('**/sessions/parcel?*')
  expect(keysOf(page)).toMatchObject({ turn: traceIdOf(11), q: 'посылка' })
  expect(keysOf(page).project).toBeUndefined()
  await page.goBack()
  await eventually(() => box.inputValue()).toBe('посылка')
  // All of the typing is one step of the history.
  await page.goBack()
  await eventually(() => box.inputValue()).toBe('')
})

test('an empty list fills by itself; later arrivals wait, also across a visit to a session', async () => {
  const page = await app.open('/sessions?project=live&tool=lookup')
  const titles = titlesOf(page)
  await page.getByText('No session matches').waitFor()
  const turn = (number, steps = []) =>
    agentTurn([call('lookup', {}, 'ok'), ...steps, say('Yes.')], {
      trace: 100 + number,
      start: number * 1000,
      question: `Question ${number}`,
    })
  await send(
    'live',
    times(60, (index) => [turn(index)]),
  )
  await eventually(async () => (await titles()).length).toBe(50)

  const row = page.getByRole('link', { name: 'Question 20' })
  await row.scrollIntoViewIfNeeded()
  const [before, place] = [await titles(), await row.boundingBox()]
  await send('live', [turn(60), turn(61, loop)])
  const pill = page.getByRole('button', { name: '2 new sessions, 1 newly flagged' })
  await pill.waitFor()
  expect([await titles(), await row.boundingBox()]).toEqual([before, place])

  await row.click()
  await page.getByText('Yes.').first().waitFor()
  await page.goBack()
  await eventually(() => row.boundingBox()).toEqual(place)
  expect(await titles()).toEqual(before)

  await page.keyboard.press(']')
  await page.getByText('51–60 of 60').waitFor()
  await pill.waitFor()
  await page.keyboard.press('.')
  await eventually(async () => (await titles()).slice(0, 3)).toEqual(['Question 61', 'Question 60', 'Question 59'])
  expect(await pill.count()).toBe(0)
})

test("keys of someone else's in the address do not reach the API", async () => {
  await send('shared', [agentTurn([say('Hello.')], { trace: 0x7001, question: 'Shared' })])
  await eventually(titlesOf(await app.open('/sessions?project=shared&utm_source=chat&flagged=false'))).toEqual([
    'Shared',
  ])
})
