import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { vi } from 'vitest'
import { clientOf } from './server.ts'

const TSX = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href

export const pathOf = (fromRoot: string) => fileURLToPath(new URL(`../../${fromRoot}`, import.meta.url))

/** `compile.ts` makes it before any test runs. */
export const CLI = 'dist/cli/main.js'

/** Runs a file of the project, with none of this machine's environment. */
export function launch(script: string, args: string[], { cwd = tmpdir(), env = {} } = {}) {
  const loader = script.endsWith('.ts') ? ['--import', TSX] : []
  const child = spawn(process.execPath, [...loader, pathOf(script), ...args], { cwd, env })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }))
  return { child, output, ended }
}

export function tracehound(args: string[], { input = '', ...options } = {}) {
  const { child, ended } = launch(CLI, args, options)
  child.stdin.end(input)
  return ended
}

/** `tracehound serve` in a process of its own, on free loopback ports. */
export async function serveProcess(data: string, args: string[] = []) {
  const running = launch(CLI, ['serve', '--port', '0', '--grpc-port', '0', '--data', data, ...args])
  const url = await vi.waitUntil(
    () => {
      if (running.child.exitCode !== null) throw new Error(running.output.stderr)
      return /ENDPOINT=(\S+)\n/.exec(running.output.stdout)?.[1]
    },
    { timeout: 30_000 },
  )
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    running.child.kill(signal)
    return running.ended
  }
  return { ...running, ...clientOf(url), stop }
}
