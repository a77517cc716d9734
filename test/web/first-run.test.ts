import { expect, test } from 'vitest'
import { agentTurn, request, say, span } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const app = setUpApp()

test('an empty server says how to send spans, and shows them as they come', async () => {
  const page = await app.open('/')
  await page.getByRole('heading', { name: 'Waiting for the first span' }).waitFor()
  expect(new URL(page.url()).pathname).toBe('/issues')
  const text = await page.getByRole('main').innerText()
  expect(text).toContain(`OTEL_EXPORTER_OTLP_ENDPOINT=${app.server.url}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf`)
  expect(text).toContain('npm run demo')

  await app.server.send(request([span({ id: 1, name: 'GET /cart' }), span({ id: 2, parent: 1, name: 'SELECT' })]))
  await page.getByText('1 trace with no agent, model or tool span is hidden').waitFor()

  await app.server.send(request(agentTurn([say('Hello')], { trace: 2, question: 'Anyone there?' })))
  await page.getByRole('heading', { name: /No open issues/ }).waitFor()
  await page.getByRole('link', { name: 'Sessions' }).click()
  await page.getByRole('link', { name: 'Anyone there?' }).waitFor()
  expect(await page.getByRole('link', { name: 'GET /cart' }).count()).toBe(0)

  await page.getByRole('switch', { name: 'Other traces' }).click()
  await page.getByRole('link', { name: 'GET /cart' }).click()
  await page.getByRole('link', { name: '2 spans' }).click()
  await eventually(() => page.locator('.span-name').allInnerTexts()).toEqual(['GET /cart', 'SELECT'])
})

test('what does not exist is said not to', async () => {
  const page = await app.open('/nowhere')
  await page.getByRole('heading', { name: 'No such page' }).waitFor()
  await page.goto('/sessions/nobody')
  await eventually(() => page.getByRole('alert').innerText()).toMatch(/no such session/i)
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('404')])
})
