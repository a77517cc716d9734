import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { afterAll, expect, test } from 'vitest'
import { agentTurn, call, request, say, T0, times } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

const received = []
const receiver = createServer(async (incoming, response) => {
  const alert = await json(incoming)
  if (incoming.url === '/working') received.push(alert)
  response.writeHead(incoming.url === '/working' ? 200 : 503).end()
})
afterAll(() => void receiver.close())

const app = setUpApp(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening')
  const { port } = receiver.address() as AddressInfo
  const target = (name) => ({ name, type: 'webhook', url: `http://127.0.0.1:${port}/${name}`, secret: 'dummy' })
  return { alerts: [target('working'), target('broken')] }
})

test('a test alert goes to each target, and the page says how it went', async () => {
  const page = await app.open('/rules')
  await page.getByRole('button', { name: 'Send a test alert' }).click()
  await page.getByText('The test alert reached working.').waitFor()
  await page.getByText('The test alert did not reach broken: it answered 503.').waitFor()
  expect(received).toEqual([expect.objectContaining({ event: 'test' })])
})

test('deliveries show their state and error', async () => {
  const steps = [...times(12, () => call('search', {}, [])), say('None.')]
  await app.server.send(request(agentTurn(steps, { start: Date.now() - T0 - 5000 })))
  const page = await app.open('/rules')
  const deliveries = page.getByRole('region', { name: 'Recent deliveries' }).getByRole('listitem')
  await eventually(() => deliveries.allInnerTexts()).toEqual(
    expect.arrayContaining([expect.stringMatching(/working.*sent/s), expect.stringMatching(/broken.*503.*queued/s)]),
  )
})
