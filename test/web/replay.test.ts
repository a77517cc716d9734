import { afterAll, beforeAll, expect, it } from 'vitest'
import { inOrder } from '../evals/replay/support.ts'
import { startModelServer } from '../support/model-server.ts'
import { use } from '../support/script.ts'
import { agentTurn, call, request, say, times, traceIdOf, user } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const model = await startModelServer('anthropic')
const app = setUpApp(undefined, () => model.env)
const turnId = traceIdOf(1)
const SEARCH = use('search', { q: 'boots' })
const NONE = { text: 'We have <b>no</b> boots.' }

beforeAll(() => {
  const steps = [say('Hello.'), user('Any boots?'), ...times(8, () => call('search', { q: 'boots' }, [])), say('No.')]
  const modelAttributes = { 'gen_ai.system_instructions': [{ type: 'text', content: 'Keep searching.' }] }
  return app.server.send(request(agentTurn(steps, { modelAttributes })))
})
afterAll(() => model.close())

const textOf = (page, name) => eventually(() => page.getByRole('region', { name, exact: true }).innerText())
const start = (page) => page.getByRole('button', { name: 'Start the replay' }).click()

it('replays the flagged request with an edited prompt, and then again to a divergence', async () => {
  const page = await app.open(`/turns/${turnId}`)
  await page.getByRole('link', { name: 'Replay' }).click()
  expect(await page.getByLabel('Request').inputValue()).toBe('2')
  expect(await page.getByLabel('System prompt').inputValue()).toBe('Keep searching.')
  await page.getByLabel('System prompt').fill('Search once.')
  await expectAccessible(page)
  model.play(inOrder([SEARCH, NONE]))
  await start(page)
  await textOf(page, 'Replayed').toContain(NONE.text)
  expect(model.requests[0].system).toBe('Search once.')

  await page.reload()
  await textOf(page, 'Recorded').toMatch(/tool-loop.*×8/s)
  await textOf(page, 'Checks').toMatch(/pass\s+tool-loop stays quiet/)
  await page.getByRole('button', { name: 'Replay again' }).click()
  expect(await page.getByLabel('System prompt').inputValue()).toBe('Search once.')
  model.play(() => use('search', { q: 'shoes' }))
  await start(page)
  await textOf(page, 'Replayed').toMatch(/diverged.*point of divergence.*shoes.*Nearest.*boots/s)
  await textOf(page, 'Other replays of it').toContain('pass')
})

it("says on a replay's trace that it is one, and offers nothing of production's", async () => {
  const page = await app.open(`/replays/new?turn=${turnId}&exchange=2`)
  model.play(inOrder([...times(8, () => SEARCH), NONE]))
  await start(page)
  await page.getByRole('link', { name: 'Open its trace' }).click()
  await page.getByText('This is a replay.').waitFor()
  await page.locator('.finding-row').click()
  await page.locator('.finding').waitFor()
  expect(await page.locator('.finding').getByRole('link').count()).toBe(0)
  expect(
    await page
      .locator('.finding')
      .getByRole('button', { name: /right|wrong/i })
      .count(),
  ).toBe(0)
  expect(await page.locator('.page-header').locator('a, button').allInnerTexts()).toEqual([
    'See it beside the recorded turn',
  ])
  await expectAccessible(page)
  await page.getByRole('link', { name: 'See it beside' }).click()
  await textOf(page, 'Checks').toMatch(/fail\s+tool-loop stays quiet/)
})

it('cancels a replay that is running', async () => {
  const page = await app.open(`/replays/new?turn=${turnId}`)
  await page.getByLabel('Request').selectOption('1')
  await eventually(() => page.url()).toContain('exchange=1')
  model.play(() => ({ text: 'Let me think about it.', until: new Promise(() => undefined) }))
  await start(page)
  await page.getByRole('button', { name: 'Cancel' }).click()
  await textOf(page, 'Replayed').toContain('It was cancelled')
})
