import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { expect } from 'vitest'
import { scratchFolder, type TestServer } from '../support/server.ts'
import { EXAMPLES, PYTHON } from './venv.ts'

export const TRANSPORTS = ['http/protobuf', 'grpc']

/** Runs a Python program with none of this machine's environment, and waits until its spans have been scanned. */
export async function runPython(server: TestServer, args: string[], { transport = 'http/protobuf', env = {} } = {}) {
  const home = scratchFolder()
  const proxy = await startDeadEnd()
  try {
    const output = await promisify(execFile)(PYTHON, ['-B', ...args], {
      cwd: EXAMPLES,
      timeout: 50_000,
      env: {
        HOME: home.path,
        PYTHONPATH: EXAMPLES,
        OTEL_EXPORTER_OTLP_PROTOCOL: transport,
        OTEL_EXPORTER_OTLP_ENDPOINT: transport === 'grpc' ? server.grpcUrl : server.url,
        https_proxy: proxy.url,
        no_proxy: '127.0.0.1',
        ...env,
      },
    })
    expect(proxy.asked, 'hosts that a library tried to reach').toEqual([])
    await server.settle()
    return output
  } finally {
    proxy.close()
    home.remove()
  }
}

/** A proxy that lets nothing through, and so shows a library's own telemetry. */
async function startDeadEnd() {
  const asked: string[] = []
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url)
    socket.destroy()
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  return { asked, url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, close: () => proxy.close() }
}

/** Runs an agent against a scripted model of its own. Gives what happened, as the model and the tools saw it. */
export async function runAgent(
  server: TestServer,
  project: string,
  args: string[],
  { transport = undefined, env = {} } = {},
) {
  const model = spawn(PYTHON, ['-B', '-m', 'scripted_model', '--port', '0'], {
    cwd: EXAMPLES,
    env: {},
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const lines: string[] = []
  const output = createInterface(model.stdout).on('line', (line) => lines.push(line))
  const ended = once(output, 'close')
  await Promise.race([once(output, 'line'), ended])
  if (!lines[0]) throw new Error('The scripted model did not start.')

  const settings = { OTEL_SERVICE_NAME: project, MODEL_BASE_URL: lines[0], MODEL_API_KEY: 'dummy', ...env }
  const { stderr } = await runPython(server, args, { transport, env: settings }).finally(() => model.kill())
  await ended

  const replies = lines.slice(1).map((line) => JSON.parse(line))
  const logged = stderr.trimEnd().split('\n')
  const toolRuns = logged.map((line) => /^shop: tool (\w+)\(.*\) (worked|failed)$/.exec(line)).filter(Boolean)
  const toolCalls = {}
  for (const [, tool] of toolRuns) toolCalls[tool] = (toolCalls[tool] ?? 0) + 1
  const sumOf = (key) => replies.reduce((sum, reply) => sum + reply[key], 0)
  const exchanges = replies.filter(({ text }) => text).map(({ question, text }) => ({ input: question, output: text }))
  return {
    exchanges,
    counts: {
      turns: exchanges.length,
      modelCalls: replies.length,
      toolCalls,
      failedToolCalls: toolRuns.filter(([, , outcome]) => outcome === 'failed').length,
      inputTokens: sumOf('input_tokens'),
      cachedInputTokens: sumOf('cached_tokens'),
      outputTokens: sumOf('output_tokens'),
    },
    /** All that the libraries and the exporter logged. */
    complaints: [...new Set(logged.filter((line) => !line.startsWith('shop: ')))],
  }
}
