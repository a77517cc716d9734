import { readFileSync } from 'node:fs'
import { afterAll, expect, test } from 'vitest'
import { datasetAt, issueOf, linesOf, loopTurn } from '../support/datasets.ts'
import { startModelServer } from '../support/model-server.ts'
import { finish } from '../support/script.ts'
import { agentTurn, request, say, times, traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

let model
const app = setUpApp(undefined, async () => {
  model = await startModelServer('compatible')
  return model.env
})
afterAll(() => model.close())

const press = (within, name) => within.getByRole('button', { name, exact: true }).click()
const follow = (within, name) => within.getByRole('link', { name }).click()
const inputsIn = (page) => page.getByRole('table', { name: 'Cases' }).locator('.row-link').allInnerTexts()
const sendTo = (project, ...turns) => app.server.send(request(turns.flat(), { 'service.name': project }))

test('one click adds a turn, a session or an issue, whose new turns then arrive until that is stopped', async () => {
  const greeting = agentTurn([say('Hello.')], { trace: 2, session: 's', question: 'Hi' })
  await sendTo('shop', loopTurn(1, { session: 's' }), greeting)
  const page = await app.open(`/turns/${traceIdOf(1)}`)
  await press(page, 'Add to dataset regressions')
  await page.getByText('Added 1 case to regressions.').waitFor()
  await page.goto('/sessions/s')
  await page.getByRole('button', { name: 'Add to dataset regressions' }).waitFor()
  await page.keyboard.press('d')
  await page.getByText('Added 1 case to regressions, which had 1 case from here already.').waitFor()

  await page.goto(`/issues/${await issueOf(app.server, 'shop')}`)
  await press(page, 'Choose a dataset')
  await page.getByPlaceholder('Find or name a dataset').fill('Boot loops')
  await page.keyboard.press('Enter')
  await page.getByRole('switch', { name: 'Keep collecting its new turns' }).click()
  await page.getByRole('switch', { checked: true }).waitFor()
  await page.getByRole('button', { name: 'Add to dataset boot-loops' }).waitFor()
  await expectAccessible(page)
  await follow(page, 'boot-loops')
  await page.getByRole('region', { name: 'Expected' }).getByText('tool-loop stays quiet').waitFor()
  await page.getByRole('region', { name: 'Recording' }).getByText('×7').waitFor()
  await expectAccessible(page)
  await page.keyboard.press('Escape')

  await sendTo('shop', loopTurn(3))
  await eventually(() => inputsIn(page)).toEqual(['Do you have boots in size 1?', 'Do you have boots in size 3?'])
  await page.getByText('1 of up to 100 cases').waitFor()
  await press(page, 'Stop collecting')
  await page.getByRole('region', { name: 'Collecting' }).waitFor({ state: 'detached' })
  expect(await page.getByRole('link', { name: 'Run an experiment' }).getAttribute('href')).toBe(
    '/experiments?new=true&dataset=boot-loops',
  )
  await page.getByRole('link', { name: /^Turn/ }).last().click()
  await page.waitForURL(`**/turns/${traceIdOf(3)}?project=shop`)
})

test('a new dataset takes a file once its lines are mended, and is paged, searched, exported and deleted', async () => {
  const page = await app.open('/datasets')
  await press(page, 'New dataset')
  await page.getByLabel('Name').fill('Smoke Tests')
  await page.keyboard.press('Enter')
  await page.getByRole('heading', { name: 'No cases' }).waitFor()

  const file = linesOf(...times(60, (index) => ({ id: `c${100 + index}`, input: `<b>Question</b> no${index}x` })))
  const dialog = page.getByRole('dialog')
  async function choose(text) {
    await dialog
      .getByLabel('File')
      .setInputFiles({ name: 'a.jsonl', mimeType: 'text/plain', buffer: Buffer.from(text) })
    await press(dialog, 'Import')
  }
  await press(page, 'Import')
  await choose(`${file}{"id":"late"}`)
  await dialog.getByText('line 61: input is missing').waitFor()
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('400')])
  await choose(file)
  await dialog.getByText('60 added.').waitFor()
  await press(dialog, 'Done')

  await press(page, 'Next')
  await page.getByText('51–60 of 60').waitFor()
  await page.keyboard.press('/')
  await page.keyboard.type('NO7x')
  await eventually(() => inputsIn(page)).toEqual(['<b>Question</b> no7x'])
  const [download] = await Promise.all([page.waitForEvent('download'), follow(page, 'Export')])
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
    'smoke-tests.jsonl',
    file,
  ])

  await press(page, 'Delete the dataset')
  await press(dialog, 'Delete for good')
  await page.getByRole('heading', { name: 'Datasets' }).waitFor()
  await eventually(() => page.getByRole('link', { name: 'smoke-tests' }).count()).toBe(0)
})

test('cases are edited, copied, written and removed, and an earlier version is restored', async () => {
  const dataset = datasetAt(app.server, 'edits')
  const first = linesOf({ id: 'a/1', input: 'Where is it?', system: 'Be kind.' })
  await dataset.import(first)
  const page = await app.open('/datasets/edits')
  const dialog = page.getByRole('dialog')
  await follow(page, 'Where is it?')
  await press(page, 'Edit')
  await dialog.getByLabel('What the user says').fill('Where is my parcel?')
  await press(dialog, 'Add a check')
  await dialog.getByLabel(/contains/i).fill('Friday')
  await press(dialog.getByRole('group', { name: 'Check 1' }), 'Remove')
  await expectAccessible(page)
  await press(dialog, 'Save')
  await page.getByRole('region', { name: 'Expected' }).getByText('The answer contains "Friday"').waitFor()

  await press(page, 'Copy')
  await dialog.getByLabel('What the user says').fill('Is it lost?')
  await press(dialog, 'Add the case')
  await page.getByRole('heading', { name: 'Is it lost?' }).waitFor()
  const shared = { system: 'Be kind.', expect: [{ type: 'text', contains: 'Friday' }] }
  expect(await dataset.cases()).toMatchObject([{ input: 'Where is my parcel?', ...shared }, shared])
  await press(page, 'Remove')

  await press(page, 'Write a case')
  await dialog.getByLabel('What the user says').fill('Hello')
  await press(dialog, 'Add the case')
  await eventually(() => inputsIn(page)).toEqual(['Where is my parcel?', 'Hello'])
  await page.getByLabel('Select Where is my parcel?').check()
  await press(page, 'Remove')
  await eventually(() => inputsIn(page)).toEqual(['Hello'])

  await press(page, 'Versions (6)')
  await press(page, '1 changed')
  await page.getByText('Its input was: Where is it?').waitFor()
  await expectAccessible(page)
  await page.getByRole('link', { name: '1 case' }).last().click()
  await eventually(() => inputsIn(page)).toEqual(['Where is it?'])
  expect(await page.getByRole('checkbox').count()).toBe(0)
  await press(page, 'Restore this version')
  await page.getByRole('button', { name: 'Versions (7)' }).waitFor()
  expect(await dataset.exported()).toBe(first)
})

test('variations are written with progress, marked, and lead to their source', async () => {
  await datasetAt(app.server, 'varied').import(linesOf({ id: 'late', input: 'Where is my order?' }))
  let release
  const until = new Promise((resolve) => {
    release = resolve
  })
  const variations = [{ input: 'My parcel never came' }, { input: 'where is my order' }]
  model.play(() => ({ ...finish('Other words.', { variations }), until }))
  const page = await app.open('/datasets/varied')
  await press(page, 'Write variations')
  await press(page, 'Write them')
  await page.getByRole('progressbar').waitFor()
  release()
  await page.getByText('Added 1 synthetic case, and dropped 1 duplicate.').waitFor()
  await follow(page, 'Show the synthetic cases')
  await eventually(() => inputsIn(page)).toEqual(['My parcel never came'])
  await page.getByRole('table').getByText('synthetic').waitFor()
  await follow(page, 'The case that it varies')
  await page.getByRole('heading', { name: 'Where is my order?' }).waitFor()
})
