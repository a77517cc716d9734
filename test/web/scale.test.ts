import { expect, test } from 'vitest'
import { agentTurn, call, request, say, span, spanIdOf, times, traceIdOf } from '../support/traces.ts'
import { eventually, setUpApp } from './browser.ts'
import { details, pressIn, selectedText, spanTree, transcript } from './trace.ts'

const app = setUpApp()

const fetched = (page, part) =>
  page.evaluate(
    (wanted) =>
      performance
        .getEntriesByType('resource')
        .filter(({ name }) => wanted.test(name))
        .map((entry) => entry.decodedBodySize),
    part,
  )
const elementsOf = (page) => page.evaluate(() => document.querySelectorAll('main *').length)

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
  await pressIn(page, 'n')
  await eventually(() => selectedText(page)).toContain('search ×5')
  expect(await fetched(page, /\/api\/turns\/\w+$/)).toHaveLength(2 * 20)

  await page.getByRole('button', { name: 'Turn 261' }).click()
  const heading = page.getByRole('heading', { name: 'Turn 261' })
  await heading.waitFor()
  await page.getByRole('button', { name: '260 earlier turns' }).click()
  await page.getByText('Answer 260').waitFor()

  await page.getByRole('textbox', { name: 'Find in this trace' }).fill('answer 175')
  await page.getByText('1 found').waitFor()
  await page.keyboard.press('Enter')
  await eventually(() => selectedText(page)).toContain('Answer 175')
})

test('of a chain of 10,000 spans only those in view are rendered, with the selected one among them', async () => {
  const chain = times(10_000, (index) =>
    span({ trace: 2000, id: index + 1, parent: index, name: `step ${index + 1}`, start: index }),
  )
  await app.server.send(request(chain))
  const page = await app.open(`/turns/${traceIdOf(2000)}?view=tree&span=${spanIdOf(10_000)}`)
  await spanTree(page).getByText('step 9999').waitFor()
  expect(await selectedText(page)).toContain('step 10000')
  expect(await elementsOf(page)).toBeLessThan(1500)
  await pressIn(page, 'Home')
  await spanTree(page).getByText('step 2', { exact: true }).waitFor()
})

test('a result of 5 MB is fetched when asked for, and can be read to its end', async () => {
  const items = times(50_000, (id) => ({ id, text: `item ${id} `.padEnd(80, '.') }))
  const steps = [call('export', {}, { items }), say('Done.', { attributes: { 'gen_ai.input.messages': undefined } })]
  await app.server.send(request(agentTurn(steps, { trace: 3000 })))
  const page = await app.open(`/turns/${traceIdOf(3000)}`)
  await transcript(page).getByText('Done.').waitFor()
  expect(Math.max(...(await fetched(page, /\/api\//)))).toBeLessThan(20_000)

  await page.locator('[data-tool="export"]').click()
  const tree = details(page).getByRole('tree', { name: 'Result' })
  await tree.getByText('[50,000 items]').waitFor()
  await tree.press('End')
  await tree.getByText('item 49998').waitFor()
  expect(await elementsOf(page)).toBeLessThan(1500)

  await details(page).getByRole('button', { name: 'Text' }).click()
  await details(page).getByRole('group', { name: 'Result', exact: true }).waitFor()
  expect((await details(page).innerText()).length).toBeLessThan(100_000)
})
