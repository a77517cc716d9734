import { afterAll, expect, test } from 'vitest'
import { startModelServer } from '../support/model-server.ts'
import { startTestServer } from '../support/server.ts'
import { agentTurn, call, fail, request, say } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const app = setUpApp()
const model = await startModelServer('compatible', () => ({ text: '' }))
afterAll(() => model.close())

async function openSessions() {
  const turns = [
    agentTurn([fail('issue_refund', {}, 'declined', { ms: 40_000 }), say('No.')], { trace: 1, question: 'Slow' }),
    agentTurn([fail('get_order', {}, 'gone'), say('No refund.')], { trace: 2, start: 1000, question: 'Grumpy' }),
    agentTurn([call('cancel_order', {}, 'ok'), say('Done.')], { trace: 3, start: 2000, question: 'Fine' }),
  ]
  await app.server.send(request(turns.flat()))
  const page = await app.open('/sessions?project=shop', { timezoneId: 'Asia/Tokyo' })
  return {
    page,
    box: page.getByRole('searchbox', { name: 'Search sessions' }),
    outcome: page.getByRole('status', { name: 'How the words were read' }),
    titles: async () => (await page.locator('.row-link').allInnerTexts()).sort(),
    keys: () => Object.fromEntries([...new URL(page.url()).searchParams].filter(([key]) => key !== 'project')),
  }
}

test('plain words become chips, and the rest is named or searched for', async () => {
  const { page, box, outcome, titles, keys } = await openSessions()
  // Enter does not wait for the offers to show.
  await box.fill('refund failures over 30 s on Dec 1, 2026')
  await box.press('Enter')
  await eventually(titles).toEqual(['Slow'])
  const day = { from: '2026-11-30T15:00:00.000Z', to: '2026-12-01T15:00:00.000Z' }
  expect(keys()).toEqual({ tool: 'issue_refund', failed: 'true', minDurationMs: '30000', ...day })
  expect(await box.inputValue()).toBe('')
  await page.getByRole('button', { name: 'Tool issue_refund' }).waitFor()
  await page.goBack()

  // A lone name is still a search.
  await box.fill('refund')
  await page.getByRole('option', { name: 'Filter Tool issue_refund', selected: false }).waitFor()
  await eventually(keys).toEqual({ q: 'refund' })
  await page.locator('.session-list[aria-busy=false]').waitFor()
  await expectAccessible(page)

  await box.fill('order failures')
  await page.getByRole('option', { name: 'Filter Tool cancel_order Failed call', selected: false }).waitFor()

  await box.fill('grumpy order failures, not flagged')
  await page.getByRole('option', { name: /^Filter Failed call Not understood/ }).waitFor()
  await box.press('ArrowDown')
  await box.press('Enter')
  await eventually(titles).toEqual(['Grumpy', 'Slow'])
  await outcome.getByText('Not understood: “grumpy”, “not flagged” (a filter cannot exclude)').waitFor()
  await outcome.getByRole('button', { name: 'Tool get_order' }).click()
  await outcome.getByRole('button', { name: 'Search the text for “grumpy”' }).click()
  await eventually(keys).toEqual({ failed: 'true', tool: 'get_order', q: 'grumpy' })
  await eventually(titles).toEqual(['Grumpy'])
})

test("a model's additions come later and are marked, and only taking the filter calls it", async () => {
  await app.server.close()
  app.server = await startTestServer({ env: model.env })
  let release: (value?: unknown) => void
  const readings = [{ words: 'giving money back', filter: { tool: 'issue_refund' } }]
  const until = new Promise((resolve) => {
    release = resolve
  })
  model.play(() => ({ text: JSON.stringify({ readings }), until }))
  const { page, box, outcome, titles, keys } = await openSessions()

  await box.fill('failures giving money back')
  const offer = page.getByRole('option', { name: /Ask the model about “giving money back”/ })
  await offer.waitFor()
  expect(model.requests).toEqual([])
  await offer.click()
  await eventually(titles).toEqual(['Grumpy', 'Slow'])
  await outcome.getByText('Asking the model…').waitFor()
  release()
  await page.getByRole('button', { name: 'Tool issue_refund added by the model' }).waitFor()
  await eventually(titles).toEqual(['Slow'])
  await expectAccessible(page)

  await page.goBack()
  await eventually(keys).toEqual({})
  await page.goForward()
  await page.reload()
  await eventually(titles).toEqual(['Slow'])
  expect(model.requests).toHaveLength(1)
})
