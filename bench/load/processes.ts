import { type ChildProcess, execFileSync, fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import type { Order, Ready, Sent } from './sender.ts'

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url))

export interface Sender extends Ready {
  /** Resolves once every batch has been acknowledged. */
  send(): Promise<Sent>
}

export async function prepareSender(order: Order): Promise<Sender> {
  const child = fork(pathOf('./sender.ts'), [JSON.stringify(order)], {
    execArgv: ['--import', 'tsx', '--max-old-space-size=6000'],
  })
  const ready = await answerOf<Ready>(child)
  return {
    ...ready,
    send() {
      child.send('go')
      return answerOf(child)
    },
  }
}

function answerOf<Answer>(child: ChildProcess): Promise<Answer> {
  return new Promise((resolve, reject) => {
    child.once('message', (message) => resolve(message as Answer))
    child.once('close', () => reject(new Error('The sender has ended.')))
  })
}

export interface Server {
  url: string
  /** From its start until it answered. */
  readyMs: number
  get<Answer>(path: string): Promise<Answer>
  /** Resolves once all that was acknowledged has been scanned. */
  settle(everyMs?: number): Promise<void>
  /** These read /proc, and so need Linux. */
  memory(): { nowBytes: number; peakBytes: number }
  cpuSeconds(): number
  stop(): Promise<void>
}

/** The built product, as a user starts it. `nodeFlags` is for a profile. */
export async function startServer(data: string, more: string[] = [], nodeFlags: string[] = []): Promise<Server> {
  const began = performance.now()
  const command = [pathOf('../../dist/cli/main.js'), 'serve', '--port', '0', '--grpc-port', '0', '--data', data]
  const child = spawn(process.execPath, [...nodeFlags, ...command, ...more], {
    env: { TRACEHOUND_LOG_LEVEL: 'error' },
    cwd: data,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const ended = once(child, 'close')
  const [said] = await Promise.race([once(child.stdout, 'data'), ended])
  const [, url] = /running at (\S+)/.exec(String(said)) ?? []
  if (!url) throw new Error('The server did not start.')
  async function get<Answer>(path: string): Promise<Answer> {
    const response = await fetch(url + path)
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`)
    return (await response.json()) as Answer
  }
  await get('/api/health')
  const proc = (name: string): string => readFileSync(`/proc/${child.pid}/${name}`, 'utf8')
  const bytesOf = (name: string): number => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(proc('status'))?.[1]) * 1024
  return {
    url,
    get,
    readyMs: performance.now() - began,
    async settle(everyMs = 100) {
      while ((await get<{ pendingTurns: number }>('/api/health')).pendingTurns > 0) await sleep(everyMs)
    },
    memory: () => ({ nowBytes: bytesOf('VmRSS'), peakBytes: bytesOf('VmHWM') }),
    cpuSeconds: () => cpuSecondsOf(child.pid as number),
    async stop() {
      child.kill()
      await ended
    },
  }
}

export function cpuSecondsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15)
  return (Number(user) + Number(system)) / Number(execFileSync('getconf', ['CLK_TCK']))
}

export function bytesIn(folder: string): number {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  return names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
}
