import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { startModelServer } from '../support/model-server.ts'
import { launch } from '../support/process.ts'
import { finish, sql } from '../support/script.ts'
import { scratchFolder } from '../support/server.ts'

/** Not the reference queries: each goes another way to its answer, or makes a likely mistake. */
const QUERIES = [
  [/How many turns are there/, 'SELECT count(*) FROM spans WHERE parent_span_id IS NULL'],
  [/different users/, 'SELECT count(*) FROM (SELECT user_id FROM sessions GROUP BY user_id)'],
  [/tool calls failed/, 'SELECT sum(failed_tool_calls) FROM turns'],
  // Calls, where turns were asked for.
  [/check_stock called/, "SELECT count(*) FROM tool_calls WHERE tool = 'check_stock'"],
  [
    /three turns or more/,
    'SELECT count(*) FROM sessions WHERE turns > 2',
    'SELECT count(*) FROM sessions WHERE turns > 3',
  ],
  [
    /no tool/,
    'SELECT round(100 * count(*) FILTER (turn_id NOT IN (FROM tool_calls SELECT turn_id)) / count(*), 1) AS n_percent FROM turns',
  ],
] as const

test('--model grades a model through the real assistant, and compares the plan modes', async () => {
  const model = await startModelServer('compatible', ({ parts, tools }) => {
    const usage = { input: 1000, output: 100 }
    const asked = parts.find(({ text }) => text.includes('"Answer:"')).text
    if (asked.includes('HTTP status 429')) return { status: 403 }
    const [, query, whenInline = query] = QUERIES.find(([pattern]) => pattern.test(asked))
    const result = parts.findLast(({ role }) => role === 'result')
    if (!result) return { ...sql(tools.includes('plan') ? query : whenInline), usage }
    return { ...finish(`Answer: ${JSON.parse(result.text).rows[0][0]}`), usage }
  })
  const folder = scratchFolder()
  onTestFinished(() => model.close().finally(folder.remove))
  writeFileSync(join(folder.path, 'tracehound.yaml'), 'prices: { scripted: { input: 10, output: 100 } }')

  const args = ['--model', 'compatible:scripted', '--filter', 'counts/']
  const { code, stdout } = await launch('test/golden/main.ts', args, { cwd: folder.path, env: model.env }).ended

  const lines = stdout.split('\n').map((line) => line.trim().replace(/ {2,}/g, ' | '))
  const starting = (words) => lines.filter((line) => line.startsWith(words))
  expect(starting('counts/turns-with-tool')).toEqual(
    Array(2).fill(expect.stringMatching(/It says "\d+", and it is \d+/)),
  )
  expect(starting('counts/rate-limited')).toHaveLength(2)
  // Two steps of 1,000 tokens at $10 a million and 100 at $100.
  expect(starting('tool |')[0]).toMatch(
    /^tool \| 5 of 6 \| 83\.3% \| 2\.0 \| [\d.]+ m?s \| 2,200 \| \$0\.04 \| \$0\.24$/,
  )
  expect(starting('inline |')[0]).toMatch(/^inline \| 4 of 6 \| 66\.7% /)
  expect(starting('Accuracy, in points')[0]).toMatch(/\| -16\.7 \| -[\d.]+ to \+[\d.]+ \| too few cases to tell$/)
  expect(stdout).toContain('Right only with tool\n  counts/long-sessions\n')
  expect(code).toBe(2)
}, 120_000)
