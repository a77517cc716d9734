import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { serveProcess, tracehound } from '../support/process.ts'
import { scratchFolder } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'

const LOOP = request(agentTurn([...times(4, () => call('search', {}, '[]')), say('Nothing.')]))
const RULE =
  "-- title: A search\n-- severity: high\nSELECT turn_id, list(span_id) AS span_ids, 'It searched' AS message, tool AS group_by FROM tool_calls GROUP BY ALL"

let folder
const run = (...args) => tracehound(args, { cwd: folder.path })
const write = (name, content) => writeFileSync(join(folder.path, name), content)
beforeEach(() => {
  folder = scratchFolder()
  mkdirSync(join(folder.path, 'tracehound-rules'))
  write('loop.json', JSON.stringify(LOOP))
})
afterEach(() => folder.remove())

test('issues are listed with what could not be checked, shown, and resolved by the start of their id', async () => {
  const own = agentTurn([say('Hello.')], { trace: 2, content: false })
  write('own.json', JSON.stringify(request(own, { 'service.name': 'tracehound' })))
  await run('import', 'loop.json', 'own.json')
  const { stdout } = await run('issues')
  expect(stdout).toContain('search is called over and over with no progress  450 ms, 360 tokens, $0.0006')
  expect(stdout).toContain('Not fully checked in shop:')
  expect(stdout).not.toContain('checked in tracehound')
  const [id] = /^[0-9a-f]{8}/m.exec(stdout)
  expect(stdout).toContain(`tracehound issues show ${id}`)
  await run('issues', 'resolve', id, '--since', '2020-01-01')
  const regressed = (await run('issues', 'show', id)).stdout
  expect(regressed).toMatch(/Resolved 2020-01-01 .*, but it came back/)
  expect(regressed).toContain(`\n\nTo have a model explain it: tracehound investigate --issue ${id}`)
  expect(regressed).toContain(`tracehound issues resolve ${id}`)
  expect((await run('issues', 'resolve', id, '--since', '2026-12-02')).stdout).toContain('is now resolved')
  expect((await run('issues', 'show', id)).stdout).toContain('0 clean turns since the fix')
  expect(JSON.parse((await run('issues', '--json')).stdout)).toMatchObject({ issues: [], counts: { resolved: 1 } })
  expect(await run('issues', 'mute', 'zz')).toMatchObject({ code: 2, stderr: expect.stringContaining('No issue has') })
})

test('a guess at a command, a flag or a state is answered with what there is', async () => {
  const guesses = await Promise.all([run('issues', 'list'), run('issues', 'show'), run('issues', '--state', 'closed')])
  expect(guesses.map(({ code }) => code)).toEqual([2, 2, 2])
  expect(guesses.map(({ stderr }) => stderr)).toEqual([
    '"tracehound issues" has no command "list". Run it alone for the list, or with one of: show, resolve, mute, reopen.\n',
    expect.stringContaining('See "tracehound issues show --help".'),
    '--state takes any of open, regressed, resolved, muted, with commas between them, or all.\n',
  ])
})

test('rules test tries a file on stored turns', async () => {
  await run('import', 'loop.json')
  write('draft.sql', RULE)
  expect((await run('rules', 'test', 'draft.sql')).stdout).toContain(
    'It would flag 1 of the latest 1 turn, in 1 issue.',
  )
  write('draft.sql', RULE.replace('tool AS', 'tool_name AS'))
  expect(await run('rules', 'test', 'draft.sql')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('did you mean `tool`?'),
  })
})

test("scan runs the repository's rule files, reports one that fails, and needs no alert secrets", async () => {
  write('tracehound-rules/searched.sql', RULE)
  write('tracehound-rules/broken.sql', 'SELECT nope FROM turns')
  write('tracehound.yaml', `alerts: [{ type: slack, url: "\${SLACK_URL}" }]`)
  const { code, stdout } = await run('scan', 'loop.json', '--fail-on', 'high')
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/high +A search \(search\).*tool-loop.*The rule broken failed on 1 turn: no column `nope`/s),
  ])
  expect((await run('serve', '--port', '0', '--grpc-port', '0')).stderr).toContain(
    'needs the environment variable SLACK_URL',
  )
})

test('a running server takes up changes to its files, and keeps the last good ones', async () => {
  write('tracehound.yaml', '')
  const server = await serveProcess(join(folder.path, 'data'), ['--config', join(folder.path, 'tracehound.yaml')])
  const rules = async () => (await server.sql('SELECT rule FROM findings')).map((row) => row.rule)
  try {
    await server.send(LOOP)
    write('tracehound-rules/searched.sql', RULE)
    write('tracehound.yaml', 'rules: { tool-loop: { enabled: false } }')
    await vi.waitFor(async () => expect(await rules()).toEqual(['searched']), { timeout: 30_000, interval: 200 })
    write('tracehound.yaml', 'rules: { tool-lop: {} }')
    await vi.waitUntil(() => server.output.stderr.includes('Unknown key \\"tool-lop\\"'), { timeout: 30_000 })
    expect(await rules()).toEqual(['searched'])
  } finally {
    await server.stop()
  }
})
