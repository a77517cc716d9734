import { afterAll, expect, test } from 'vitest'
import { caseOf, HONEST, importCases, SUPPORT, shopModel, turnUnder } from '../evals/prompts/support.ts'
import { startModelServer } from '../support/model-server.ts'
import { finish, inTurn } from '../support/script.ts'
import { times, traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const model = await startModelServer('compatible', shopModel())
const app = setUpApp(undefined, () => model.env)
afterAll(() => model.close())

const button = (within, name) => within.getByRole('button', { name, exact: true })
const inUse = async (name) => (await app.server.get(`/api/prompts/${name}/text`)).version

test('a prompt is lifted from a turn, edited, switched to, and gone back on', async () => {
  await app.server.send(turnUnder(SUPPORT, { trace: 1 }))
  const page = await app.open(`/turns/${traceIdOf(1)}`)
  await button(page, 'Lift its prompt').click()
  await page.getByLabel('Name').fill('support')
  await button(page, 'Lift').click()
  await eventually(() => page.locator('pre.prompt-text').textContent()).toBe(SUPPORT)

  await page.keyboard.press('e')
  const edited = SUPPORT.replace('three', '<b>two</b>')
  await page.getByLabel('Text', { exact: true }).fill(edited)
  await page.getByLabel('Note').fill('Shorter')
  await page.reload()
  await eventually(() => page.getByLabel('Text', { exact: true }).inputValue()).toBe(edited)
  await expectAccessible(page)
  await page.keyboard.press('Control+Enter')
  const second = page.getByRole('region', { name: 'Version 2', exact: true })
  await eventually(() => second.locator('ins').textContent()).toContain('keep to <b>two</b> sentences')
  expect(await inUse('support')).toBe(1)
  expect(await second.getByRole('link', { name: 'Try in an experiment' }).getAttribute('href')).toBe(
    '/experiments?new=true&prompt=support&version=2',
  )

  const dialog = page.getByRole('dialog')
  await button(page, 'Use this version').click()
  await eventually(() => dialog.locator('del').textContent()).toContain('three')
  await expectAccessible(page)
  await button(dialog, 'Switch').click()
  await page.getByText('Version 2 is in use.').waitFor()
  await button(page, 'Go back to version 1').click()
  await eventually(() => dialog.locator('ins').textContent()).toContain('three')
  await button(dialog, 'Switch').click()
  await page.getByText('From version 2 back to 1').waitFor()
  expect(await inUse('support')).toBe(1)
})

test('the optimiser proposes a version, with its reasoning and what it fixed and broke', async () => {
  const cases = ['lost', 'cheer'].flatMap((kind) => times(4, (at) => caseOf(`${kind}-${at}`, kind)))
  await importCases(app.server, 'shop', cases)
  const page = await app.open('/prompts')
  await page.getByRole('link', { name: 'support', exact: true }).click()
  await button(page, 'Optimise').click()
  await page.getByLabel('Dataset').waitFor()
  await expectAccessible(page)
  await button(page, 'Start').click()
  await page.getByRole('link', { name: 'Review version 3' }).click({ timeout: 45_000 })

  const { proposal } = (await app.server.get('/api/prompts/support')).versions[0]
  const shown = page.getByRole('region', { name: "The optimiser's proposal" })
  await shown.getByText(proposal.reasoning).waitFor()
  await shown.getByText(`${4 - proposal.shown.length} fixed and ${proposal.shown.length} broken`).waitFor()
  await shown.getByText('Too few cases to tell').first().waitFor()
  await eventually(() => page.locator('ins').textContent()).toBe(HONEST)
  expect(await inUse('support')).toBe(1)
})

test('a version that loses a placeholder is refused with the fix, and the text stays', async () => {
  const page = await app.open('/prompts/assistant?form=edit')
  await page.getByLabel('Text', { exact: true }).fill('Be brief.')
  await button(page, 'Save the version').click()
  await eventually(() => page.getByRole('alert').textContent()).toContain('Write {{views}} where that belongs')
  expect(await page.getByLabel('Text', { exact: true }).inputValue()).toBe('Be brief.')
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('400')])
})

test("the chat knows the open prompt, and its links open the evals' pages", async () => {
  model.play(
    inTurn([finish('See [the change](/prompts/support?version=2&form=edit) and [the cases](/datasets/shop).')]),
  )
  const page = await app.open('/prompts/support')
  await page.getByText('Version 1 is in use.').waitFor()
  await page.keyboard.press('Control+j')
  await button(page, 'What changed in the latest version of this prompt?').click()
  await page.getByRole('link', { name: 'the change' }).click()
  await page.getByRole('region', { name: 'Version 2', exact: true }).waitFor()
  expect(JSON.stringify(model.requests[0].parts)).toContain(String.raw`\"prompt\":\"support\"`)
  expect(await page.getByRole('link', { name: 'the cases' }).getAttribute('href')).toBe('/datasets/shop')
})

test("a prompt of one's own is deleted from its page", async () => {
  const page = await app.open('/prompts/support')
  await button(page, 'Delete the prompt').click()
  await button(page.getByRole('dialog'), 'Delete for good').click()
  await page.waitForURL('/prompts')
  const { prompts } = await app.server.get('/api/prompts')
  expect(prompts.map(({ name }) => name)).not.toContain('support')
})
