import { beforeAll, expect, test } from 'vitest'
import { holderOf } from '../api/access/support.ts'
import { SHOP } from '../support/assistant.ts'
import { traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const app = setUpApp()
let admin
beforeAll(async () => {
  await app.server.send(SHOP)
  admin = await holderOf(app.server.url).make('lead', 'admin')
})

async function signIn(page, key: string) {
  await page.getByLabel('Your key').fill(key)
  await page.getByRole('button', { name: 'Sign in' }).click()
}
/** The browser logs each refusal. */
function expectOnlyRefusals() {
  expect(app.problems.splice(0).filter((problem) => !problem.includes('401'))).toEqual([])
}

test('a link leads through the sign-in to its page, and signing out ends the session', async () => {
  const page = await app.open(`/turns/${traceIdOf(1)}`)
  await signIn(page, 'wrong')
  await eventually(() => page.getByRole('alert').textContent()).toContain('The key is not known')
  await expectAccessible(page)
  expectOnlyRefusals()

  await signIn(page, admin.key)
  await page.getByRole('link', { name: 'Replay' }).waitFor()
  const [cookie] = await page.context().cookies()
  expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Strict' })
  expect(await page.evaluate('JSON.stringify([document.cookie, localStorage, sessionStorage])')).not.toContain('th_')

  await page.getByRole('button', { name: 'Sign out lead' }).click()
  await page.getByLabel('Your key').waitFor()
  const stolen = holderOf(app.server.url, undefined, { cookie: `${cookie.name}=${cookie.value}` })
  expect((await stolen.send('GET', '/api/projects')).status).toBe(401)
  expectOnlyRefusals()
})

test("a viewer's pages ask for nothing that is refused, and revoking the key signs them out", async () => {
  const viewer = await admin.make('support', 'viewer')
  await admin.send('POST', '/api/evaluators', { name: 'kind', check: { type: 'judge', rubric: 'It is kind.' } })
  const [{ issueId }] = (await viewer.get('/api/issues')).issues
  await admin.send('POST', '/api/datasets/loops/cases', { issueId })
  const page = await app.open('/issues')
  await signIn(page, viewer.key)
  await page.getByRole('button', { name: 'Sign out support' }).waitFor()
  const changes =
    /^(Resolve|Mute|Add to dataset|Run now|Settings|Edit|Delete|New \w+|Import|Write|Watch|Score|Align|Optimise)/
  const paths = [
    `issues/${issueId}`,
    `turns/${traceIdOf(1)}`,
    'sessions',
    'sessions/a',
    'overview',
    'rules',
    'rules/tool-loop',
    'investigator',
    'evaluators',
    'evaluators/kind',
    'prompts',
    'prompts/assistant',
    'setup',
    'datasets',
    'datasets/loops',
    'experiments',
  ]
  for (const path of paths) {
    await page.goto(`/${path}`)
    await page.locator('main h1').waitFor()
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' })
    expect([path, await page.getByRole('button', { name: changes }).allTextContents(), app.problems]).toEqual([
      path,
      [],
      [],
    ])
  }
  await page.goto('/new-rule')
  await page.getByText('This page is for admins').waitFor()

  await admin.send('DELETE', '/api/keys/support')
  await page.getByLabel('Your key').waitFor()
  expectOnlyRefusals()
})
