import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { tracehound } from '../support/process.ts'
import { scratchFolder, startTestServer } from '../support/server.ts'
import { agentTurn, call, request, say } from '../support/traces.ts'

function folder() {
  const { path, remove } = scratchFolder()
  onTestFinished(remove)
  return path
}

async function doctor(cwd, args, env = {}) {
  const { code, stdout } = await tracehound(['doctor', '--json', '--port', '0', '--grpc-port', '0', ...args], {
    cwd,
    env,
  })
  return {
    code,
    said: JSON.parse(stdout).checks.map(({ state, subject, text, fix = '' }) => `${state} ${subject}: ${text} ${fix}`),
  }
}

const saying = (...patterns) => expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern)))

test('it names a taken port and an unusable model, and makes no folder', async () => {
  const [cwd, other] = [folder(), createServer((_, response) => response.end('hello')).listen(0, '127.0.0.1')]
  await once(other, 'listening')
  onTestFinished(() => other.close())
  expect(
    await doctor(cwd, ['--port', String(other.address().port)], { TRACEHOUND_MODEL: 'anthropic:some-model' }),
  ).toEqual({
    code: 1,
    said: saying(
      /^ok folder: .* has no data yet/,
      /^problem port: Another program/,
      /^problem model: .*ANTHROPIC_API_KEY/,
      /^note traces: No traces/,
    ),
  })
  expect(existsSync(join(cwd, '.tracehound'))).toBe(false)
})

test('it tells what has arrived and what that lacks, through the server and without it', async () => {
  const [cwd, data] = [folder(), folder()]
  const env = { TRACEHOUND_MODEL: 'compatible:local', OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' }
  const server = await startTestServer({ data, env })
  await server.send(request(agentTurn([call('find', {}, 'ok'), say('Done.')], { content: false })))
  for (const type of ['text/plain', 'text/xml'])
    await fetch(`${server.url}/v1/traces`, { method: 'POST', headers: { 'content-type': type }, body: 'spans' })
  await server.send(request([{ traceId: 'short', spanId: 'short', name: 'chat' }]))
  const arrived = [
    /^ok traces: shop: 1 turn in 4 spans, the latest at 2026-12-01 00:00 UTC/,
    /^note coverage: shop: .*arguments/,
  ]
  const [withAlert, withTypo] = [join(cwd, 'alert.yaml'), join(cwd, 'typo.yaml')]
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the config's own syntax
  writeFileSync(withAlert, 'alerts: [{ name: team, type: slack, url: "${ONLY_THE_SERVER_HAS_IT}" }]')
  writeFileSync(withTypo, 'retension: { days: 3 }')
  const [through, mistyped, beside] = await Promise.all([
    doctor(cwd, ['--data', data, '--config', withAlert]),
    doctor(cwd, ['--data', data, '--config', withTypo]),
    doctor(cwd, ['--port', new URL(server.url).port]),
  ])
  await server.close()
  expect(through).toEqual({
    code: 0,
    said: saying(/^ok port: A server is running/, /^ok model: compatible:local for chat/, ...arrived),
  })
  expect(through.said.filter((line) => line.includes('Since it started'))).toEqual([
    expect.stringMatching(/refused 2 requests for the content type.*http\/protobuf/),
    expect.stringContaining('left out 1 span of'),
  ])
  expect(mistyped).toEqual({
    code: 1,
    said: saying(/^problem config: .*Unknown key "retension"/s, /^ok port: A server is running/, ...arrived),
  })
  expect(beside).toEqual({ code: 1, said: saying(/^problem port: .* has another data folder/) })

  expect(await doctor(cwd, ['--data', data])).toEqual({
    code: 0,
    said: saying(/^note port: No server/, /^note model: No model/, ...arrived),
  })
  expect(await doctor(cwd, ['--data', data, '--config', withAlert])).toEqual({
    code: 1,
    said: saying(/^problem config: .*ONLY_THE_SERVER_HAS_IT/),
  })
})
