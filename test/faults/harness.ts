import { spawn, spawnSync } from 'node:child_process'
import { createCipheriv } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { onTestFinished, vi } from 'vitest'
import { CLI, pathOf } from '../support/process.ts'
import { clientOf, scratchFolder } from '../support/server.ts'
import { agentTurn, call, request, say, times } from '../support/traces.ts'

export const SPANS_IN_TURN = 12
export const MEMORY_LIMIT = 1.5e9

export const works = (...command: string[]) => spawnSync(command[0], command.slice(1)).status === 0

export function folderForTest() {
  const folder = scratchFolder()
  onTestFinished(folder.remove)
  return folder.path
}

/** The built server, in a process of its own. `under` is a command that ends by running it. */
export async function serve(data: string, under: string[] = [], more: string[] = []) {
  const own = [process.execPath, pathOf(CLI), 'serve', '--port', '0', '--grpc-port', '0', '--data', data]
  const [command, ...args] = [...under, ...own, ...more]
  const child = spawn(command, args, { cwd: data, env: { PATH: process.env.PATH } })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (output[name] += text))
  const ended = once(child, 'close').then(([code]) => code)
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal)
    return ended
  }
  onTestFinished(() => stop('SIGKILL'))
  const grpcAddress = await vi.waitUntil(
    () => {
      if (child.exitCode !== null) throw new Error(output.stderr)
      return /gRPC can use http:\/\/(\S+)\n/.exec(output.stdout)?.[1]
    },
    { timeout: 60_000, interval: 5 },
  )
  return {
    ...clientOf(/is running at (\S+)\n/.exec(output.stdout)[1]),
    grpcAddress,
    pid: child.pid,
    output,
    stop,
    peakBytes: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) * 1024,
  }
}

/** Text that does not compress, the same on every run. */
export function noise(seed: number, length: number) {
  const cipher = createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16, seed >> 8))
  return cipher.update(Buffer.alloc(length * 0.75)).toString('base64')
}

/** A turn with one finding. */
export const looping = (trace: number, answer = 'Nothing.') =>
  agentTurn([...times(5, () => call('search', {}, '[]')), say(answer)], { trace })

/** Sends as exporters do: several requests at a time, and each again until it is acknowledged. */
export function createSender(spansOf: (number: number) => object[]) {
  const acknowledged = new Set<number>()
  const toRepeat: number[] = []
  let made = 0

  /** Resolves to the status, or to null if the connection broke. */
  async function sendNext(server) {
    const number = toRepeat.shift() ?? made++
    const response = await server.post(request(spansOf(number))).catch(() => null)
    await response?.arrayBuffer().catch(() => null)
    if (response?.status === 200) acknowledged.add(number)
    else toRepeat.push(number)
    return response?.status ?? null
  }

  return {
    acknowledged,
    sendNext,
    /** Resolves once the server has gone. */
    load: (server) =>
      Promise.all(
        times(4, async () => {
          while ((await sendNext(server)) !== null);
        }),
      ),
    async finish(server) {
      while (toRepeat.length > 0) if ((await sendNext(server)) !== 200) await sleep(100)
    },
  }
}

export async function census(server) {
  await server.settle()
  const [counts] = await server.sql(`SELECT
    (SELECT count(*) FROM spans) AS spans, (SELECT count(DISTINCT trace_id || span_id) FROM spans) AS distinctSpans,
    (SELECT count(*) FROM turns) AS turns, (SELECT sum(span_count)::INTEGER FROM turns) AS spansInTurns,
    (SELECT count(*) FROM tool_calls) AS toolCalls,
    count(*) AS findings, count(DISTINCT turn_id) AS turnsWithLoop FROM findings WHERE rule = 'tool-loop'`)
  return counts
}

/** What `census` gives when so many looping turns are each stored and scanned once. */
export const whole = (turns: number) => ({
  spans: turns * SPANS_IN_TURN,
  distinctSpans: turns * SPANS_IN_TURN,
  turns,
  spansInTurns: turns * SPANS_IN_TURN,
  toolCalls: turns * 5,
  findings: turns,
  turnsWithLoop: turns,
})
