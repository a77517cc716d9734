import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { afterAll, expect, test } from 'vitest'
import { agentTurn, call, request, say, T0, times } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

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

test('a target is added, tested, changed and removed, beside those of the config file', async () => {
  const address = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`
  const page = await app.open('/rules')
  const press = (name, within = page) => within.getByRole('button', { name, exact: true }).click()
  const rowOf = (name) => page.getByRole('region', { name: 'Targets' }).getByRole('listitem').filter({ hasText: name })
  const field = (name) => page.getByRole('dialog').getByLabel(name, { exact: true })
  await press('Alerts')
  await press('Send a test', rowOf('broken'))
  await page.getByText('The test alert did not reach broken: it answered 503.').waitFor()
  expect(await rowOf('broken').getByRole('button').count()).toBe(1)

  await press('Add a target')
  await field('Name').fill('broken')
  await page.getByText('There is a target of this name already.').waitFor()
  await field('Name').fill('pager')
  await field('Type').selectOption('webhook')
  await field('URL').fill(`${address}/wrong`)
  await field('Secret').fill('dummy')
  await expectAccessible(page)
  await press('Save the target')

  await press('Edit', rowOf('pager'))
  expect([await field('URL').inputValue(), await field('Secret').inputValue()]).toEqual(['', ''])
  await field('URL').fill(`${address}/working`)
  expect(await field('Secret').getAttribute('required')).not.toBeNull()
  await field('Secret').fill('another dummy')
  await press('Save the target')
  await press('Send a test', rowOf('pager'))
  await page.getByText('The test alert reached pager.').waitFor()
  expect(received).toEqual([expect.objectContaining({ event: 'test' })])

  await press('Remove', rowOf('pager'))
  await press('Remove the target')
  await rowOf('pager').waitFor({ state: 'detached' })
})

test('deliveries show their state and error', async () => {
  const steps = [...times(12, () => call('search', {}, [])), say('None.')]
  await app.server.send(request(agentTurn(steps, { start: Date.now() - T0 - 5000 })))
  const page = await app.open('/rules?view=alerts')
  const deliveries = page.getByRole('region', { name: 'Recent deliveries' }).getByRole('listitem')
  await eventually(() => deliveries.allInnerTexts()).toEqual(
    expect.arrayContaining([expect.stringMatching(/working.*sent/s), expect.stringMatching(/broken.*503.*queued/s)]),
  )
})
