import { fork } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { extname } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

export const DEMO_PROJECT = 'demo-shop-agent'

export interface DemoProgress {
  done: number
  total: number
}

export interface DemoStage {
  state: 'sending' | 'scanning' | 'evaluating'
  progress: DemoProgress | null
}

/** What the agent's process tells the server. */
export type DemoMessage = DemoStage | { failure: string }

/**
 * Runs the example agent until the server at `url` has its week and its experiment. It gets a process of its own, so
 * that its scripted model and its global OpenTelemetry SDK stay out of the server's.
 */
export async function runDemoAgent(
  { url, key, endsAt }: { url: string; key: string; endsAt: number },
  signal: AbortSignal,
  onProgress: (stage: DemoStage) => void,
): Promise<void> {
  signal.throwIfAborted()
  const extension = extname(import.meta.url)
  const script = fileURLToPath(new URL(`../examples/child${extension}`, import.meta.url))
  const child = fork(script, [url, String(endsAt)], {
    execArgv:
      extension === '.ts' ? ['--import', pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href] : [],
    // None of the user's keys and OTEL_* settings. The shop is busy by local time.
    env: { TZ: process.env.TZ, TRACEHOUND_KEY: key },
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  const end = (): boolean => child.kill()
  signal.addEventListener('abort', end)

  let failure = ''
  let stderr = ''
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr += text
  })
  child.on('message', (message: DemoMessage) => {
    if ('failure' in message) failure = message.failure
    else onProgress(message)
  })
  const [code, endedBy] = await once(child, 'close').finally(() => signal.removeEventListener('abort', end))
  if (code === 0) return
  const crash = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? endedBy ?? `exit code ${code}`
  throw new Error(failure || `The demo agent's process ended early (${crash}).`)
}
