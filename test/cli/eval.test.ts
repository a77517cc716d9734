import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { readCases, vetOutput } from '../../cli/eval/files.ts'
import { readLines } from '../../evals/datasets/lines.ts'
import { SHOP } from '../support/assistant.ts'
import { startModelServer } from '../support/model-server.ts'
import { CLI, launch, tracehound } from '../support/process.ts'
import { finish, inTurn, sql, use } from '../support/script.ts'
import { scratchFolder } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'

const model = await startModelServer('compatible')
afterAll(() => model.close())

/** A working folder with these files, and a folder of its own for what is temporary. */
function project(cases: object[], files = {}) {
  const { path: cwd, remove } = scratchFolder()
  onTestFinished(remove)
  const temporary = join(cwd, 'tmp')
  mkdirSync(temporary)
  const write = (name, text) => writeFileSync(join(cwd, name), text)
  write('cases.jsonl', cases.map((one) => JSON.stringify(one)).join('\n'))
  for (const [name, text] of Object.entries(files)) write(name, text)
  const options = { cwd, env: { ...model.env, TMPDIR: temporary } }
  return {
    cwd,
    write,
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    leftovers: () => readdirSync(temporary).filter((name) => name.startsWith('tracehound')),
    run: (...args) => tracehound(['eval', 'cases.jsonl', ...args], options),
    start: (...args) => launch(CLI, ['eval', 'cases.jsonl', ...args], options),
  }
}

const saying = (id, contains) => ({ id, input: id, expect: [{ type: 'text', contains }] })
const TRACKED = {
  id: 'track',
  input: 'Where is it?',
  tools: [{ name: 'track' }],
  recorded: [{ role: 'tool', tool: 'track', arguments: { order: 1 }, result: 'In Oslo' }],
}

test('a baseline forgives what failed then, and a prompt that breaks a case is caught', async () => {
  const cases = [saying('greet', 'hello'), saying('refund', 'sorry'), TRACKED]
  const { run, read, write, leftovers, cwd } = project(cases, { 'prompt.md': 'Be kind.' })
  model.play(({ system, parts }) => {
    if (parts.at(-1).text === TRACKED.input) return use('track', { order: 1 })
    return { text: system.includes('kind') ? 'Hello.' : 'No \x1b[2J<b>.' }
  })
  const flags = ['--prompt-file', 'prompt.md', '--repeats', '2']

  const saving = await run(...flags, '--save-baseline', 'baseline.jsonl')
  expect(saving).toMatchObject({ code: 1, stderr: 'Saved baseline.jsonl, which accepts 1 failing case.\n' })
  const baseline = read('baseline.jsonl')
  expect(baseline).toMatch(
    /^{"id":"greet","passed":2,"trials":2,.*\n{"id":"refund","passed":0,.*\n{"id":"track","passed":2,.*\n$/,
  )

  const same = await run(...flags, '--baseline', 'baseline.jsonl', '--save-baseline', 'baseline.jsonl')
  expect(same).toMatchObject({ code: 0, stdout: expect.stringContaining('3 cases: 1 known to fail, 2 passed.') })
  expect(read('baseline.jsonl')).toBe(baseline)

  write('prompt.md', 'Be brief.')
  const broken = await run(...flags, '--baseline', 'baseline.jsonl', '--junit', 'reports/eval.xml')
  expect(broken.code).toBe(1)
  expect(broken.stdout).toMatch(
    /regressed +greet \(0 of 2 passed, 2 of 2 in the baseline\)\n.*"hello".*\n +Input: greet\n +Answer: No \\u001b/,
  )
  expect(read('reports/eval.xml')).toMatch(/name="cases" tests="3" failures="1" errors="0" skipped="1"/)
  expect([leftovers(), existsSync(join(cwd, '.tracehound'))]).toEqual([[], false])
})

test('a replay that diverges and a provider that is down exit with 2, and save no baseline', async () => {
  const { run, cwd } = project([TRACKED, ...times(9, (index) => saying(`case-${index}`, 'hello'))])
  model.play(({ parts }) => (parts.at(-1).text === TRACKED.input ? use('track', { order: 2 }) : { status: 403 }))
  const { code, stdout, stderr } = await run('--json', '--concurrency', '1', '--save-baseline', 'baseline.jsonl')
  const { cases, counts } = JSON.parse(stdout)
  expect(cases.flatMap(({ results }) => results.map(({ outcome }) => outcome))).toEqual([
    'diverged',
    ...Array(5).fill('error'),
  ])
  expect([code, counts.undecided, existsSync(join(cwd, 'baseline.jsonl'))]).toEqual([2, 10, false])
  expect(stderr).toMatch(/Stopped after 6 of 10 trials.*not saved/s)
})

test("an HTTP agent's spans reach the collector, where the config file's rule settings hold", async () => {
  const agent = createServer(async (asked, response) => {
    const { input } = (await json(asked)) as { input: string }
    const [, traceId, parent] = asked.headers.traceparent.split('-')
    const steps = [...times(Number(input), () => call('search', { query: 'boots' }, [])), say('None.')]
    const spans = agentTurn(steps).map((span) => ({ ...span, traceId, parentSpanId: span.parentSpanId || parent }))
    const address = await vi.waitUntil(() => /spans at (\S+)\n/.exec(running.output.stderr)?.[1])
    await fetch(`${address}/v1/traces`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(request(spans)),
    })
    response.end('None.')
  })
  await once(agent.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void agent.close())
  const cases = ['4', '7'].map((input) => ({
    id: `loop-of-${input}`,
    input,
    expect: [{ type: 'rule', rule: 'tool-loop' }],
  }))
  const { start } = project(cases, { 'tracehound.yaml': 'rules: { tool-loop: { minRepeats: 6 } }' })
  const running = start('--url', `http://127.0.0.1:${(agent.address() as AddressInfo).port}`, '--port', '0')

  const { code, stdout } = await running.ended
  expect(stdout).toMatch(/^passed +loop-of-4\nfailed +loop-of-7\n.*tool-loop: /)
  expect(code).toBe(1)
})

test('an agent whose spans do not arrive is told what they need', async () => {
  const cases = [{ id: 'quiet', input: 'Hello', expect: [{ type: 'rule', rule: 'tool-loop' }] }]
  const { run } = project(cases, { 'tracehound.yaml': 'replay: { spanWaitSeconds: 0 }' })
  expect(await run('--command', 'echo Hello')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/OTEL_EXPORTER_OTLP_ENDPOINT.*TRACEPARENT/),
  })
})

test('the assistant queries the traces that it is given', async () => {
  const { run } = project([saying('count', 'There are 3 turns.')], { 'shop.json': JSON.stringify(SHOP) })
  model.play(inTurn([sql('SELECT count(*) AS turns FROM turns'), finish('There are 3 turns.')]))
  expect(await run('--assistant', '--traces', 'shop.json')).toMatchObject({ code: 0, stderr: '' })
})

test('a rule that does not exist is refused before anything is replayed', async () => {
  const { run } = project([{ id: 'typo', input: 'Hello', expect: [{ type: 'rule', rule: 'tool-lop' }] }])
  model.play(() => ({ text: 'Hello.' }))
  expect(await run()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/typo expects the rule tool-lop.*tool-loop/),
  })
  expect(model.requests).toEqual([])
})

test('Ctrl-C ends the command under trial, keeps what was seen, and leaves nothing behind', async () => {
  const agent = `const { readFileSync, writeFileSync } = require('node:fs')
    if (JSON.parse(readFileSync(0)).input === 'quick') console.log('Hello.')
    else { writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000) }`
  const files = { 'agent.cjs': agent, 'tracehound.yaml': 'replay: { spanWaitSeconds: 0 }' }
  const { start, read, leftovers, cwd } = project([saying('quick', 'hello'), saying('stuck', 'hello')], files)
  const running = start(
    '--command',
    `exec "${process.execPath}" agent.cjs`,
    '--concurrency',
    '1',
    '--junit',
    'eval.xml',
  )
  const pid = await vi.waitUntil(() => existsSync(join(cwd, 'pid')) && Number(read('pid')), { timeout: 50_000 })
  running.child.kill('SIGINT')

  const { code, stdout } = await running.ended
  expect([code, stdout]).toEqual([130, 'passed     quick\n\n2 cases: 1 undecided, 1 passed.\n'])
  expect([leftovers(), existsSync(join(cwd, 'eval.xml'))]).toEqual([[], false])
  expect(() => process.kill(pid, 0)).toThrow('ESRCH')
})

test('unusable input exits with 2 before any model is called', async () => {
  const { run, cwd } = project([saying('greet', 'hello')], {
    'empty.jsonl': '\n',
    'bad.jsonl': '{"input":"Hi"}\n{"id":',
  })
  model.play(() => ({ text: 'Hello.' }))
  const overwriting = await run('--save-baseline', './cases.jsonl')
  expect(overwriting).toMatchObject({ code: 2, stderr: expect.stringContaining('would write over ./cases.jsonl') })
  expect(model.requests).toEqual([])
  expect(await tracehound(['eval', 'cases.jsonl'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^no model is set\nSet .* for this command\..*--command or --url\.\n$/),
  })

  const reading = (name) => readCases(join(cwd, name), readLines, 'Name another.')
  await expect(reading('empty.jsonl')).rejects.toThrow('has no cases')
  await expect(reading('bad.jsonl')).rejects.toThrow(/bad\.jsonl: 1 bad line:\nline 2: not JSON/)
  await expect(reading('absent.jsonl')).rejects.toThrow('there is no such file. Name another.')
  await expect(vetOutput('--junit', cwd, [])).rejects.toThrow('it is a folder. Check --junit.')
})
