import { beforeAll, expect, test } from 'vitest'
import { agentTurn, call, request, say, times } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const app = setUpApp()
const placeOf = (page) => page.url().replace(app.server.url, '')
const loop = (tool, trace) => agentTurn([...times(5, () => call(tool, {}, [])), say('None.')], { trace })

async function choose(page, text, option) {
  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('dialog').getByRole('combobox').fill(text)
  await page.getByRole('option', { name: option, selected: true }).waitFor()
  await page.keyboard.press('Enter')
}

/** As a keyboard of another layout sends it. */
const type = (page, init) => page.locator('body').dispatchEvent('keydown', init)

beforeAll(async () => {
  await app.server.send(request([...loop('search', 1), ...loop('réserver', 2)]))
  await app.server.send(request(loop('browse', 3), { 'service.name': 'travel' }))
})

test('the palette leads to issues, rules, turns, searches and projects', async () => {
  const page = await app.open('/rules?project=shop')
  await page.getByRole('link', { name: 'Issues 2 open' }).waitFor()
  await choose(page, ' RESERVER ', /^réserver/)
  await eventually(() => placeOf(page)).toMatch(/^\/issues\/\w+\?project=shop$/)
  await choose(page, 'travel', /^travel/)
  await eventually(() => placeOf(page)).toBe('/issues?project=travel')
  await choose(page, 'slow-turn', /^slow-turn/)
  await eventually(() => placeOf(page)).toBe('/rules/slow-turn?project=travel')
  await page.getByRole('combobox', { name: 'Project' }).first().selectOption('shop')
  await eventually(() => placeOf(page)).toBe('/rules/slow-turn?project=shop')
  await choose(page, '1'.padStart(32, '0'), /^Open the turn/)
  await eventually(() => placeOf(page)).toMatch(/^\/turns\/0+1\?project=shop/)
  await choose(page, '退款 please', /^Search sessions/)
  await eventually(() => new URL(page.url()).searchParams.get('q')).toBe('退款 please')
  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('dialog').waitFor()
})

test('keys walk the rows and the sections on any layout, but not in a field or a dialog', async () => {
  const page = await app.open('/rules')
  const links = page.getByRole('table', { name: 'Rules' }).locator('.row-link')
  const second = await links.nth(1).innerText()
  // After g, the j is the end of a sequence that does not exist.
  for (const key of ['g', 'j', 'j', 'j', 'j', 'k']) await page.keyboard.press(key)
  expect(await page.locator(':focus').innerText()).toBe(second)

  await type(page, { key: '?', code: 'Minus', shiftKey: true })
  await page.getByRole('dialog', { name: 'Shortcuts' }).getByText('Next row').waitFor()
  await expectAccessible(page)
  for (const key of ['g', 'i', 'Escape']) await page.keyboard.press(key)
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await page.keyboard.press('Enter')
  await eventually(() => placeOf(page)).toBe(`/rules/${second}`)

  await page.goto('/new-rule')
  await page.getByRole('main').getByRole('textbox').first().pressSequentially('gi?')
  expect([placeOf(page), await page.getByRole('dialog').count()]).toEqual([expect.stringMatching(/^\/new-rule/), 0])
  await type(page, { key: 'п', code: 'KeyG' })
  await type(page, { key: 'к', code: 'KeyR' })
  await eventually(() => placeOf(page)).toBe('/rules')
})

test('a symbol typed with AltGr is a key, and copying works without the clipboard API', async () => {
  const page = await app.open('/sessions', { permissions: ['clipboard-read'] })
  await page.locator('.row-link').first().waitFor()
  await type(page, { key: '/', code: 'KeyQ', ctrlKey: true, altKey: true })
  expect(await page.locator('input:focus').count()).toBe(1)

  await page.goto('/setup')
  // As on a page that came over plain http from another machine.
  await page.evaluate("window.board = navigator.clipboard; Object.defineProperty(navigator, 'clipboard', {}); 0")
  await page.getByRole('button', { name: /^Copy/ }).first().click()
  await page.getByText('Copied', { exact: true }).waitFor()
  const copied = await page.evaluate('board.readText()')
  expect([copied.length > 0, await page.getByRole('main').textContent()]).toEqual([
    true,
    expect.stringContaining(copied),
  ])
})

test('on a phone: the menu, a theme that is remembered, and a server that has gone', async () => {
  const page = await app.open('/issues', { viewport: { width: 390, height: 800 }, colorScheme: 'light' })
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
  const light = await background()
  await page.getByRole('button', { name: 'Menu' }).click()
  await page.getByRole('button', { name: 'System theme' }).click()
  await page.getByRole('button', { name: 'Light theme' }).click()
  await page.getByRole('link', { name: 'Rules' }).click()
  await page.getByRole('navigation', { name: 'Main' }).waitFor({ state: 'hidden' })
  await page.reload()
  await page.getByRole('table', { name: 'Rules' }).waitFor()
  expect(await background()).not.toBe(light)

  await page.route('**/api/**', (route) => route.abort())
  await page.getByText('The server cannot be reached').waitFor()
  await page.unroute('**/api/**')
  await page.getByText('The server cannot be reached').waitFor({ state: 'detached' })
  expect(app.problems.splice(0).filter((problem) => !problem.includes('ERR_FAILED'))).toEqual([])
})
