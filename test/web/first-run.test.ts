import { describe, expect, test } from 'vitest'
import { agentTurn, request, say, span } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'

describe('with an agent', () => {
  const app = setUpApp()

  test('an empty page gives snippets to copy, and moves on when the first turn arrives', async () => {
    const page = await app.open('/', { permissions: ['clipboard-read', 'clipboard-write'] })
    await page.getByRole('heading', { name: 'Waiting for the first span' }).waitFor()
    await page.getByRole('button', { name: 'Python' }).click()
    await page.getByRole('button', { name: 'Pydantic AI' }).click()
    await page.waitForURL('/issues?language=python&framework=pydantic-ai')
    await page.reload()
    await page.getByRole('button', { name: 'Copy tracing.py' }).click()
    await page.getByText('Copied').waitFor()
    const copied = await page.evaluate(() => navigator.clipboard.readText())
    expect(copied).toContain('from pydantic_ai import')
    expect(copied).not.toContain(app.server.url)
    const [, address] = (await page.getByText('export OTEL_EXPORTER_OTLP_ENDPOINT=').innerText()).split('=')
    expect(await page.locator('pre').allTextContents()).toContain(copied)
    await page.goBack()
    await page.getByRole('button', { name: 'OpenAI SDK', pressed: true }).waitFor()

    const setup = await app.open('/setup?language=%20Python&framework=cobol')
    await setup.getByText('There is no guide for “cobol”').waitFor()
    await setup.getByText('python agent.py').waitFor()
    const arrived = setup.getByRole('region', { name: 'What has arrived' })

    const sent = await fetch(`${address}/v1/traces`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-tracehound-project': 'storefront' },
      body: JSON.stringify(request([span({ id: 1, name: 'GET /cart' }), span({ id: 2, parent: 1, name: 'SELECT' })])),
    })
    expect(sent.status).toBe(200)
    for (const waiting of [page, setup]) {
      await waiting.getByRole('heading', { name: 'Spans are arriving, but none from an agent' }).waitFor()
    }

    const turn = agentTurn([say('Hello')], { trace: 2, question: 'Anyone there?' })
    await app.server.send(request(turn), { 'x-tracehound-project': 'support' })
    await page.getByRole('heading', { name: /No open issues/ }).waitFor()
    await eventually(() => arrived.getByRole('listitem').allInnerTexts()).toEqual([
      expect.stringMatching(/^storefront\n0 turns · 1 other trace · 2 spans\s+The exporter works/),
      'support\n1 turn · 2 spans',
    ])
    await arrived.getByRole('link', { name: 'storefront' }).click()
    await setup.getByRole('link', { name: 'GET /cart' }).waitFor()
    await setup.goBack()
    await arrived.getByRole('link', { name: 'support' }).click()
    await setup.getByRole('link', { name: 'Anyone there?' }).waitFor()
  })

  test('what does not exist is said not to', async () => {
    const page = await app.open('/nowhere')
    await page.getByRole('heading', { name: 'No such page' }).waitFor()
    await page.goto('/sessions/nobody')
    await eventually(() => page.getByRole('alert').innerText()).toMatch(/^No such session/)
    expect(app.problems.splice(0)).toEqual([expect.stringContaining('404')])
    await page.getByRole('link', { name: 'Go to Sessions' }).click()
    await page.waitForURL('/sessions')
    await page.goto('/rules/nothing?project=support')
    await page.getByRole('link', { name: 'Go to Rules' }).click()
    await page.waitForURL('/rules?project=support')
  })
})

describe('with no agent', () => {
  const app = setUpApp()

  test('the demo loads, and two clicks lead from its issues to a turn', async () => {
    const page = await app.open('/')
    await page.getByRole('button', { name: 'Load the demo' }).click()
    await page.getByRole('progressbar', { name: 'Loading the demo' }).waitFor()
    await page.waitForURL('/issues?project=demo-shop-agent', { timeout: 45_000 })
    expect((await app.server.get('/api/demo')).state).toBe('loaded')

    await page.getByRole('main').locator('a[href^="/issues/"]').first().click()
    await page.getByRole('main').locator('a[href^="/turns/"]').first().click()
    await page.waitForURL(/\/turns\/\w+/)
    const turnId = new URL(page.url()).pathname.split('/').at(-1)
    const [{ input }] = await app.server.sql(`SELECT input FROM turns WHERE turn_id = '${turnId}'`)
    await page.getByRole('main').getByText(input).first().waitFor()

    await page.goto('/setup')
    await page.getByRole('link', { name: 'Open the demo' }).waitFor()
  })
})
