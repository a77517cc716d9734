import { expect, test } from 'vitest'
import { agentTurn, call, request, say, span, spanIdOf, times, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()

test('a session of 300 turns fetches a page of them, and jumps to the flagged one', async () => {
  const loop = times(5, () => call('search', {}, []))
  const turns = times(300, (index) =>
    agentTurn([...(index === 254 ? loop : []), say(`Answer ${index + 1}`)], {
      trace: index + 1,
      start: index * 10_000,
      session: 'long',
    }),
  )
  await app.server.send(request(turns))
  const page = await app.open('/sessions/long')
  await page.getByText('Answer 10').waitFor()
  await page.getByRole('navigation', { name: 'Flagged turns' }).getByRole('link', { name: 'Turn 255' }).click()

  const flagged = page.getByRole('article', { name: 'Turn 255' })
  await flagged.getByText('Answer 255').waitFor()
  await eventually(async () => Math.abs((await flagged.boundingBox()).y - 100)).toBeLessThan(20)
  const fetched = await page.evaluate(() => performance.getEntriesByType('resource').map((entry) => entry.name))
  expect(fetched.filter((url) => url.includes('/api/turns/'))).toHaveLength(20)

  await page.getByRole('button', { name: 'Next' }).click()
  await page.getByText('Answer 261').waitFor()
})

test('the list of sessions has pages', async () => {
  const turns = times(60, (index) => agentTurn([say('Hi')], { trace: 1000 + index }))
  await app.server.send(request(turns, { 'service.name': 'busy' }))
  const page = await app.open('/sessions?project=busy')
  await eventually(() => page.locator('tbody tr').count()).toBe(50)
  await page.getByRole('button', { name: 'Next' }).click()
  await eventually(() => page.locator('tbody tr').count()).toBe(10)
  await page.reload()
  await page.getByText('51–60 of 60').waitFor()
})

test('a chain of 10,000 spans shows in steps, with the selected span wherever it is', async () => {
  const chain = times(10_000, (index) =>
    span({ trace: 2000, id: index + 1, parent: index, name: `step ${index + 1}`, start: index }),
  )
  await app.server.send(request(chain))
  const page = await app.open(`/turns/${traceIdOf(2000)}?span=${spanIdOf(10_000)}`)
  const rows = page.locator('[data-level]')
  await eventually(() => rows.count()).toBe(251)
  expect(await rows.last().innerText()).toContain('step 10000')
  await page.getByRole('button', { name: 'Show 250 more of 9,749' }).click()
  await eventually(() => rows.count()).toBe(501)
})
