import { afterAll, beforeAll, expect, test } from 'vitest'
import { dataOf, isPolite, judging, numberOf, RUBRIC, traffic } from '../evals/evaluators-support.ts'
import { startModelServer } from '../support/model-server.ts'
import { finish } from '../support/script.ts'
import { traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const revision = finish('Named sarcasm.', { rubric: `${RUBRIC} So does sarcasm.` })
const model = await startModelServer('compatible', (seen) => (dataOf(seen).cases ? revision : judging(seen)))
const app = setUpApp(undefined, () => model.env)
afterAll(() => model.close())
beforeAll(() => app.server.send(traffic(24)))

const labels = () => app.server.sql('SELECT turn_id, good, note FROM labels ORDER BY labelled_at')

test('a judge is tried, saved, run on a sample and switched on', async () => {
  const page = await app.open('/evaluators')
  await page.getByRole('button', { name: 'New evaluator' }).click()
  await page.getByLabel('Name').fill('Tone')
  await page.getByLabel('Rubric').fill(RUBRIC)
  await page.getByLabel('Try it on a turn').fill(`${app.server.url}/turns/${traceIdOf(4)}?project=shop`)
  await page.keyboard.press('Enter')
  await page.getByText('The tone is hostile.').waitFor()
  await expectAccessible(page)
  expect((await app.server.get('/api/evaluators')).evaluators).toEqual([])

  await page.getByRole('button', { name: 'Save' }).click()
  await page.getByText('It needs 10 more passing labels and 10 more failing labels.').waitFor()
  await page.getByRole('button', { name: 'Score 50 stored turns' }).click()
  await page.getByText('75% of 24').waitFor({ timeout: 50_000 })
  await eventually(() => page.getByRole('region', { name: 'Scored turns' }).getByRole('listitem').count()).toBe(6)
  await page.getByRole('switch', { name: 'Live' }).click()
  await page.getByRole('button', { name: 'Switch it on' }).click()
  await page.getByText('Version 1 scores 10% of the turns of shop').waitFor()
})

test("a person labels by keyboard alone, and sees the judge's verdict only afterwards", async () => {
  const page = await app.open('/evaluators/tone')
  const { keyboard } = page
  const verdicts = page.getByText(/The tone is (civil|hostile)/)
  await page.getByRole('link', { name: 'Label turns' }).waitFor()
  await keyboard.press('l')
  await page.getByRole('button', { name: 'Start a round' }).waitFor()
  await keyboard.press('Enter')
  await page.getByText('1 of 20').waitFor()
  const ids = (await app.server.get('/api/evaluators/tone/queue')).turns.map(({ turnId }) => turnId)
  const shows = (place) => page.getByText(`Where is order ${numberOf(ids[place])}?`, { exact: true }).waitFor()
  await shows(0)
  expect([await page.getByText(RUBRIC).count(), await verdicts.count()]).toEqual([1, 0])
  await expectAccessible(page)

  await keyboard.press('n')
  await keyboard.type('pfuj <b>')
  await keyboard.press('Enter')
  await keyboard.down('f')
  await shows(1)
  await keyboard.down('f')
  await keyboard.up('f')
  await eventually(() => verdicts.count()).toBe(1)
  await keyboard.press('j')
  await shows(2)
  await keyboard.press('p')
  await shows(3)
  const first = { turn_id: ids[0], good: false, note: 'pfuj <b>' }
  expect(await labels()).toEqual([first, { turn_id: ids[2], good: true, note: null }])

  await keyboard.press('u')
  await shows(2)
  await eventually(labels).toEqual([first])
  await keyboard.press('k')
  await shows(1)
  await page.reload()
  await shows(1)
  await keyboard.press('k')
  await shows(0)
  expect(await page.getByRole('textbox', { name: 'Note' }).inputValue()).toBe('pfuj <b>')
  for (const [place, turnId] of ids.entries()) {
    await shows(place)
    await keyboard.press(isPolite(turnId) ? 'p' : 'f')
  }
  await page.getByText('You labelled 20 of 20').waitFor()
  expect((await labels()).map(({ turn_id, good }) => [turn_id, good])).toEqual(ids.map((id) => [id, isPolite(id)]))

  await keyboard.press('Enter')
  await page.getByText('1 of 4').waitFor()
  const [{ turnId }] = (await app.server.get('/api/evaluators/tone/queue')).turns
  await page.goto(`/turns/${turnId}`)
  await page.getByText('Any verdict of tone is hidden').waitFor()
  expect(await verdicts.count()).toBe(0)
})

test('a disagreement is relabelled, and an aligned version is used only when chosen', async () => {
  for (const { turnId } of (await app.server.get('/api/evaluators/tone/queue')).turns)
    await app.server.request('PUT', `/api/evaluators/tone/labels/${turnId}`, { good: isPolite(turnId) })
  const page = await app.open('/evaluators/tone')
  const matrix = () => page.getByRole('table', { name: 'Confusion matrix' }).locator('tbody td').allTextContents()
  await page.getByText('Disagrees with people').waitFor()
  expect(await matrix()).toEqual(['12', '0', '6', '6'])
  await page.getByRole('link', { name: 'Relabel' }).first().click()
  await page.getByText('You: fail').waitFor()
  await page.keyboard.press('p')
  await page.getByText('You: pass').first().waitFor()
  await page.goBack()
  await eventually(matrix).toEqual(['13', '0', '5', '6'])

  await page.getByRole('button', { name: 'Align' }).click()
  await page.getByRole('link', { name: 'Review version 2' }).click({ timeout: 50_000 })
  await page.getByText('Kappa went from').waitFor()
  const inUse = async () => (await app.server.get('/api/evaluators/tone')).inUse
  expect(await inUse()).toBe(1)
  await page.getByRole('button', { name: 'Use this version' }).click()
  await eventually(inUse).toBe(2)
  await expectAccessible(page)

  await page.getByRole('button', { name: 'Delete the evaluator' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Delete for good' }).click()
  await page.getByText('No evaluators yet').waitFor()
})
