import { afterAll, beforeAll, expect, it } from 'vitest'
import { CAREFUL, idsOf, importCases, orderModel, startExperiment } from '../support/experiments.ts'
import { startModelServer } from '../support/model-server.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const model = await startModelServer('compatible', orderModel)
afterAll(() => model.close())
const app = setUpApp(undefined, () => model.env)

beforeAll(async () => {
  await importCases(app.server, 'orders', [...idsOf('fix', 10), 'break-1', 'good-1'])
  await importCases(app.server, 'few', ['fix-1', 'diverge-1', 'error-1'])
  for (const text of ['You answer questions about orders.', CAREFUL])
    await app.server.request('POST', '/api/prompts/support/versions', { text })
})

it('starts from a link, compares the transcripts, and switches the prompt', async () => {
  const page = await app.open('/experiments?new=true&dataset=orders&prompt=support&version=2')
  const versionIn = (name) => page.getByRole('group', { name, exact: true }).getByLabel('Version').inputValue()
  expect([await versionIn('Baseline'), await versionIn('Variant 1')]).toEqual(['1', '2'])
  await page.getByLabel('Repeats').fill('3')
  await page.getByRole('button', { name: 'Run 72 trials' }).waitFor()
  await page.getByLabel('Repeats').fill('1')
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Run 24 trials' }).click()

  await page.getByRole('heading', { name: 'support v1 vs support v2' }).waitFor()
  await page.getByText('done', { exact: true }).waitFor()
  const [, baseline, variant] = await page.getByRole('table', { name: 'Variants' }).getByRole('row').all()
  expect(await baseline.innerText()).toMatch(/This version is in use\s+17%/)
  expect(await variant.innerText()).toMatch(
    /10 fixed\s+1 broken.*92%\s+\+75 points \(\+21 to \+100\)\s+Better.*unknown/s,
  )
  const plot = page.getByRole('region', { name: 'Speed against quality' })
  await eventually(() => plot.locator('.recharts-scatter-symbol').count()).toBe(2)

  const side = (name) => page.getByRole('region', { name, exact: true }).innerText()
  await eventually(() => side('support v1')).toMatch(/pass\s+The answer contains "shipped".*get_order.*It has shipped/s)
  expect(await side('support v2')).toMatch(/fail\s+The answer contains "shipped".*I cannot tell/s)
  await page.keyboard.press('j')
  await eventually(() => side('support v2')).toContain('It has shipped')
  expect(new URL(page.url()).searchParams.get('case')).toBe('fix-1')

  await page.getByRole('button', { name: 'Broken 1' }).click()
  await page.reload()
  const cases = page.getByRole('list', { name: 'Cases' }).getByRole('button')
  await eventually(() => cases.allInnerTexts()).toEqual([expect.stringMatching(/break-1\?\s+broken\s+pass → fail/)])

  await variant.getByRole('button', { name: 'Switch to this version' }).click()
  await page.getByRole('dialog').getByText('It fixed 10 cases and broke 1.').waitFor()
  await page.getByRole('button', { name: 'Switch', exact: true }).click()
  await variant.getByText('This version is in use').waitFor()
  expect((await app.server.get('/api/prompts/support')).inUse).toBe(2)
})

it("offers the user's own prompts, and begins a new text as the recorded one", async () => {
  const page = await app.open('/experiments?new=true&dataset=few')
  const variant = page.getByRole('group', { name: 'Variant 1', exact: true })
  const [prompt, text] = [variant.getByLabel('Prompt'), variant.getByLabel('Text', { exact: true })]
  await eventually(async () => {
    await prompt.selectOption('As recorded')
    await prompt.selectOption('A text of my own')
    return text.inputValue()
  }).toBe('You answer questions about orders.')
  expect(await prompt.getByRole('option').allInnerTexts()).toEqual(['As recorded', 'A text of my own', 'support'])
})

it('cancels and resumes, shows what is undecided, and deletes', async () => {
  model.play(() => ({ text: 'One moment, please.', until: new Promise(() => {}) }))
  const id = await startExperiment(app.server, {
    name: '<b>Few</b>',
    dataset: 'few',
    variants: [{}, { prompt: { text: CAREFUL } }],
  })
  const page = await app.open('/experiments', { viewport: { width: 390, height: 800 }, colorScheme: 'dark' })
  await page.getByRole('link', { name: '<b>Few</b>' }).click()
  await page.getByRole('button', { name: 'Cancel' }).click()
  await page.getByText('cancelled', { exact: true }).waitFor()
  model.play(orderModel)
  await page.getByRole('button', { name: 'Resume: 6 trials' }).click()
  await page.getByRole('button', { name: 'Try again: 1 trial' }).waitFor()
  expect(await page.getByRole('table', { name: 'Variants' }).innerText()).toMatch(
    /1 diverged\s+1 error.*33% to 100%.*Too few cases to tell/s,
  )
  await page.getByRole('button', { name: 'Diverged 1' }).click()
  await page.getByText('The point of divergence.').waitFor()
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390)
  await expectAccessible(page)

  await page.getByRole('button', { name: 'Delete the experiment' }).click()
  await page.getByRole('button', { name: 'Delete for good' }).click()
  await page.getByRole('heading', { name: 'Experiments', exact: true }).waitFor()
  expect((await app.server.request('GET', `/api/experiments/${id}`)).status).toBe(404)
})
