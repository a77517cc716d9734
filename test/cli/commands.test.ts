import { once } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { pathOf, serveProcess, tracehound } from '../support/process.ts'
import { scratchFolder } from '../support/server.ts'
import { agentTurn, call, request, say, spanIdOf, times, traceIdOf } from '../support/traces.ts'

let folder
let run
const write = (name, content) => writeFileSync(join(folder.path, name), content)
beforeEach(() => {
  folder = scratchFolder()
  run = (args, options = {}) => tracehound(args, { cwd: folder.path, ...options })
  const steps = [...times(4, () => call('search', { q: 'a' }, 'No \u001b[2Jboots')), say('Nothing.')]
  write('loop.json', JSON.stringify(request(agentTurn(steps))))
})
afterEach(() => folder.remove())

describe('scan', () => {
  test('prints JSON, and keeps nothing', async () => {
    const { code, stdout } = await run(['scan', 'loop.json', '--json'])
    const finding = {
      rule: 'tool-loop',
      severity: 'medium',
      turnId: traceIdOf(1),
      spanIds: [3, 5, 7, 9].map(spanIdOf),
      message: expect.stringContaining('4 times'),
    }
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { turns: 1, spans: 10, findings: [finding] }])
    expect(readdirSync(folder.path)).toEqual(['loop.json'])
  })

  test('reports on a folder, lists what it skips, and lets no trace text steer the terminal', async () => {
    mkdirSync(join(folder.path, 'deeper'))
    write('deeper/notes.txt', 'no traces here')
    const { code, stdout, stderr } = await run(['scan', '.', pathOf('test/fixtures/captures/openinference-openai')])
    expect(code).toBe(0)
    expect(stdout).toContain('Scanned 4 turns (34 spans, 8 files)')
    expect(stdout).toContain('No \\u001b[2Jboots')
    expect(stdout).toContain('search({"q":"a"}) was called 4 times')
    expect(stderr).toMatch(/Skipped deeper.notes\.txt: is neither/)
  })

  test('exits with 1 only when --fail-on is met, and heeds the config file', async () => {
    const codeAt = async (severity) => (await run(['scan', 'loop.json', '--fail-on', severity])).code
    expect([await codeAt('medium'), await codeAt('high')]).toEqual([1, 0])
    write('tracehound.yaml', '\ufeffrules:\r\n  tool-loop: { severity: high } # ours\r\n')
    expect(await codeAt('high')).toBe(1)
  })

  test.each([
    [['missing.json'], 'missing.json: no such file or folder'],
    [['loop.json', 'notes.txt'], 'notes.txt: is neither'],
    [['empty'], 'There are no traces in empty'],
    [['loop.json', '--fail-on', 'awful'], 'low, medium, high'],
    [['loop.json', '--config', 'typo.yaml'], 'Unknown key "limit". The keys here are enabled, severity, limitSeconds'],
  ])('exits with 2 on %j', async (args, reason) => {
    write('notes.txt', 'no traces here')
    write('typo.yaml', 'rules: { slow-turn: { limit: 5 } }')
    mkdirSync(join(folder.path, 'empty'))
    expect(await run(['scan', ...args])).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(reason) })
  })
})

test('export writes what scan and import read from standard input', async () => {
  await run(['import', '-', '--project', 'staging'], { input: readFileSync(join(folder.path, 'loop.json')) })
  expect(await run(['export', '--output', 'all.jsonl.gz'])).toMatchObject({ code: 0, stdout: '' })
  const input = readFileSync(join(folder.path, 'all.jsonl.gz'))
  expect(input.toString('hex', 0, 2)).toBe('1f8b')
  const { stdout } = await run(['scan', '-', '--json'], { input })
  expect(JSON.parse(stdout)).toMatchObject({ spans: 10, findings: [{ rule: 'tool-loop', project: 'staging' }] })
  expect(await run(['export', '--project', 'shop', '--output', 'all.jsonl.gz'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no such turn to export'),
  })
  expect(readFileSync(join(folder.path, 'all.jsonl.gz'))).toEqual(input)
})

test('an export that breaks off says so', async () => {
  const server = createServer(({ url }, response) => {
    if (url === '/api/health') response.end('{"pendingTurns":0}')
    else response.write('{"resourceSpans":[]}\n', () => response.destroy())
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const result = await run(['export', '--server', `127.0.0.1:${server.address().port}`])
  server.close()
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/^The export broke off/) })
})

describe('import and sql', () => {
  test('open the data folder themselves when no server holds it', async () => {
    expect((await run(['sql', 'SELECT 1'])).stderr).toContain('There is no Tracehound data in .tracehound')
    for (const _ of [1, 2]) {
      expect((await run(['import', 'loop.json', '--project', 'é & co'])).stdout).toBe(
        'Imported 10 spans from 1 file into .tracehound.\n',
      )
    }
    const { stdout } = await run(['sql', '-'], { input: 'SELECT project, span_count, user_id FROM turns' })
    expect(stdout).toBe('project  span_count  user_id\né & co           10  NULL\n(1 row)\n')
    expect(await run(['sql', 'SELECT latency FROM turns'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('did you mean `duration_ms`?'),
    })
  })

  test('talk to the server that holds it, which a second server may not take over', async () => {
    const server = await serveProcess(join(folder.path, '.tracehound'))
    try {
      expect(server.output.stdout).toContain(
        `OTEL_EXPORTER_OTLP_ENDPOINT=${server.url}\n  export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf`,
      )
      expect((await run(['import', 'loop.json'])).stdout).toContain(`into ${server.url}`)
      expect(JSON.parse((await run(['export'])).stdout).resourceSpans[0].scopeSpans[0].spans).toHaveLength(10)
      const { stdout } = await run([
        'sql',
        'SELECT rule FROM findings',
        '--json',
        '--server',
        server.url,
        '--data',
        'unused',
      ])
      expect(JSON.parse(stdout)).toEqual({ columns: ['rule'], rows: [['tool-loop']], truncated: false })

      const second = await run(['serve', '--port', '0', '--grpc-port', '0'])
      expect(second).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(`in use by the server at ${server.url}`),
      })
      const { port } = new URL(server.url)
      const samePort = await run(['serve', '--port', port, '--grpc-port', '0', '--data', 'other'])
      expect(samePort).toMatchObject({ code: 2, stderr: expect.stringContaining('the port is in use') })
      const busyGrpc = await serveProcess(join(folder.path, 'other'), ['--grpc-port', port])
      expect(await busyGrpc.stop()).toMatchObject({ code: 0, stderr: expect.stringContaining('OTLP over gRPC is off') })
    } finally {
      expect((await server.stop()).code).toBe(0)
    }
  })
})
