import { readFileSync } from 'node:fs'
import { beforeAll, expect, test } from 'vitest'
import { agentTurn, call, fail, request, say, times, traceIdOf } from '../support/traces.ts'
import { eventually, expectAccessible, setUpApp } from './browser.ts'

const app = setUpApp()
beforeAll(() => {
  const steps = [...times(6, () => call('search', {}, [])), fail('refund', {}, 'not allowed'), say('Sorry, no.')]
  return app.server.send(request(agentTurn(steps, { session: 'chat/1' })))
})

const at = (sql, rest = {}) => `/sql?${new URLSearchParams({ sql, ...rest })}`
const press = (page, name) => page.getByRole('button', { name, exact: true }).click()
const editorOf = (page) => page.getByRole('textbox', { name: 'SQL', exact: true })
const cellsOf = (page) => page.getByRole('gridcell').allInnerTexts()
const goTo = (page, name) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click()

async function run(page, sql) {
  await editorOf(page).fill(sql)
  await page.keyboard.press('ControlOrMeta+Enter')
}

test('a query is completed, run, charted and restored, and a draft outlives the page', async () => {
  const page = await app.open('/sql')
  await page.getByRole('button', { name: /^tool_calls/ }).click()
  await page.getByRole('button', { name: 'failed boolean' }).click()
  await eventually(() => editorOf(page).innerText()).toBe('failed')
  await page.keyboard.press('ControlOrMeta+a')
  await page.keyboard.type('FROM tool_c')
  await page.getByRole('option', { name: /^tool_calls/ }).click()
  await page.keyboard.type(' c SELECT c.too')
  await page.getByRole('option', { name: /^tool\s*varchar/ }).click()
  await page.keyboard.type(', count(*) AS n, sum(dura')
  await page.getByRole('option', { name: /^duration_ms/ }).click()
  await page.keyboard.type(') AS total_ms GROUP BY 1 ORDER BY 1')
  await page.keyboard.press('ControlOrMeta+Enter')
  await eventually(() => cellsOf(page)).toEqual(['refund', '1', '50', 'search', '6', '300'])
  await page.keyboard.press('Tab')
  expect(await page.locator(':focus').innerText()).toBe('Run')
  const query = await editorOf(page).innerText()

  await press(page, 'Chart')
  await page.getByRole('slider', { name: 'n by tool' }).waitFor()
  await page.getByRole('checkbox', { name: 'total_ms' }).click()
  await page.getByRole('slider', { name: 'n, total_ms by tool' }).waitFor()
  await page.reload()
  await page.getByRole('slider', { name: 'n, total_ms by tool' }).waitFor()
  await expectAccessible(page)

  await run(page, 'SELECT latency FROM turns')
  expect(await page.getByRole('alert').innerText()).toMatch(/No column `latency`.*Try `duration_ms`/s)
  expect(app.problems.splice(0)).toEqual([expect.stringContaining('400')])
  await page.goBack()
  await eventually(() => editorOf(page).innerText()).toBe(query)

  await editorOf(page).fill('SELECT 1 -- not run')
  await goTo(page, 'Rules')
  await goTo(page, 'SQL')
  await eventually(() => editorOf(page).innerText()).toBe('SELECT 1 -- not run')
  await press(page, 'Recent')
  await page.getByRole('list', { name: 'Recent queries' }).getByRole('button').click()
  await eventually(() => cellsOf(page)).toContain('search')
  await editorOf(page).press('ControlOrMeta+z')
  await eventually(() => editorOf(page).innerText()).toBe('SELECT 1 -- not run')
})

test('a long query survives a reload, and an endless one can be cancelled', async () => {
  const page = await app.open('/sql#sql64=%')
  await page.getByText('The query in this link cannot be read').waitFor()
  await run(page, `SELECT '100% é+&#%41' AS odd, length('${'語'.repeat(5000)}') AS n`)
  await eventually(() => cellsOf(page)).toEqual(['100% é+&#%41', '5000'])
  await page.evaluate('localStorage.clear()')
  await page.reload()
  await eventually(() => cellsOf(page)).toEqual(['100% é+&#%41', '5000'])

  await run(page, 'SELECT sum(hash(i)) FROM range(10000000000000) AS r(i)')
  await press(page, 'Cancel')
  await page.getByText('The query was cancelled').waitFor()
  await run(page, 'SELECT 42')
  await eventually(() => cellsOf(page)).toEqual(['42'])
})

test('a huge result renders only what is in view, and a cell opens in full', async () => {
  const wide = times(60, (index) => `i + ${index} AS c${index}`).join(', ')
  const page = await app.open(at(`SELECT ${wide} FROM range(20000) AS r(i)`))
  await page.getByText('The result was cut off after 10,000 rows').waitFor()
  await page.getByRole('grid').press('ControlOrMeta+End')
  await page.getByRole('gridcell', { name: '10058', selected: true }).waitFor()
  await page.getByRole('columnheader', { name: 'c58' }).waitFor()
  expect(await page.getByRole('gridcell').count()).toBeLessThan(1000)

  const big = "(SELECT string_agg('<b>0123456', '') || 'END' FROM range(200000))"
  await run(page, `SELECT NULL AS a, '' AS a, 'NULL' AS a, 9007199254740993 AS b, 0.1::DOUBLE + 0.2 AS c, ${big} AS d`)
  await eventually(async () => (await cellsOf(page)).slice(0, 5)).toEqual([
    'NULL',
    'empty',
    'NULL',
    '9007199254740993',
    '0.30000000000000004',
  ])
  const cells = page.getByRole('gridcell')
  const looks = await cells.evaluateAll((all) =>
    all.map((cell) => [getComputedStyle(cell.firstElementChild ?? cell).fontStyle, getComputedStyle(cell).textAlign]),
  )
  expect(looks.slice(0, 4)).toEqual([
    ['italic', 'start'],
    ['italic', 'start'],
    ['normal', 'start'],
    ['normal', 'end'],
  ])
  await cells.last().click()
  const value = page.getByRole('dialog').getByRole('group', { name: 'Value' })
  await eventually(async () => {
    await value.evaluate((element) => element.scrollTo(0, element.scrollHeight))
    return (await value.textContent()).slice(-13)
  }).toBe('<b>0123456END')
  await page.keyboard.press('Escape')
  expect(await page.locator(':focus').getAttribute('role')).toBe('grid')
})

test("ids lead to their pages, in their row's project", async () => {
  const sql = `SELECT turn_id, session_id, issue_id, finding_id, rule, span_ids[:1] AS span_ids, project
    FROM findings JOIN turns USING (project, turn_id) WHERE rule = 'tool-loop'`
  const [row] = await app.server.sql(sql)
  const page = await app.open(at(sql, { project: 'other' }), { viewport: { width: 1920, height: 900 } })
  const links = page.getByRole('grid').getByRole('link')
  const turn = `/turns/${traceIdOf(1)}?project=shop`
  await eventually(() => links.evaluateAll((all) => all.map((link) => link.getAttribute('href')))).toEqual([
    turn,
    '/sessions/chat%2F1?project=shop',
    `/issues/${row.issue_id}?project=shop`,
    `${turn}&finding=${row.finding_id}`,
    '/rules/tool-loop?project=shop',
    `${turn}&span=${row.span_ids[0]}`,
  ])
  await page.getByRole('grid').press('Enter')
  await page.getByText('Sorry, no.').first().waitFor()
  await page.goBack()
  await links.first().waitFor()
})

test('the CSV file keeps formulas as text and numbers as numbers', async () => {
  const cases = [
    ["'=1+1'", `"'=1+1"`],
    ["'+1'", `"'+1"`],
    ["'-1+2'", `"'-1+2"`],
    ["'@a'", `"'@a"`],
    ["chr(9) || 'a'", `"'\ta"`],
    ["chr(13) || 'a'", `"'\ra"`],
    ["'  =a' || chr(10) || 'b'", `"'  =a\nb"`],
    ["'a;=1'", '"a;=1"'],
    ['-1.5', '-1.5'],
    ['-9007199254740993', '-9007199254740993'],
    [`'日本語, "é"'`, '"日本語, ""é"""'],
    ["[{a: 'x'}]", '"[{""a"":""x""}]"'],
    ['NULL', ''],
    ["''", '""'],
  ]
  const page = await app.open(at(`SELECT ${cases.map(([value]) => `${value} AS "=h"`).join(', ')}`))
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')])
  expect(download.suggestedFilename()).toMatch(/\.csv$/)
  expect(readFileSync(await download.path(), 'utf8')).toBe(
    `\ufeff${cases.map(() => `"'=h"`).join(',')}\r\n${cases.map(([, cell]) => cell).join(',')}\r\n`,
  )
})

test('a query becomes a rule that raises an issue', async () => {
  const page = await app.open(at('SELECT tool, error FROM tool_calls WHERE failed'))
  await press(page, 'Save as rule')
  expect(await page.getByRole('alert').innerText()).toContain('A rule needs a turn_id column')
  await run(page, 'SELECT turn_id, span_id, tool, error FROM tool_calls WHERE failed;')
  await page.getByRole('columnheader', { name: 'turn_id' }).waitFor()
  await press(page, 'Save as rule')

  await page.getByLabel('Id', { exact: true }).fill('tool-fails')
  await page.getByLabel('Title').fill('A tool fails')
  await goTo(page, 'Issues')
  await page.goto('/new-rule')
  await editorOf(page).press('ControlOrMeta+Enter')
  await page.getByRole('link', { name: 'tool: refund, error: not allowed' }).waitFor()
  await expectAccessible(page)
  await press(page, 'Save the rule')
  await page.waitForURL('**/rules/tool-fails')

  await press(page, 'Edit the rule')
  await page.getByLabel('Advice').fill('Half a thought')
  await page.reload()
  expect(await page.getByLabel('Advice').inputValue()).toBe('Half a thought')
  await press(page, 'Cancel')
  await goTo(page, 'Issues')
  await page.getByRole('link', { name: 'A tool fails (refund)' }).waitFor()
  expect(await page.evaluate("Object.keys(localStorage).filter((key) => key.includes('rule-draft'))")).toEqual([])
})
