import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import type { Match } from './secrets.ts'
import { compilePattern } from './settings.ts'

// Nothing stops a regular expression but the end of its thread, so the user's own run in another.

const WORKER = `
  const { parentPort, workerData: progress } = require('node:worker_threads')
  parentPort.on('message', ({ texts, patterns }) => {
    parentPort.postMessage(texts.map((text, index) => patterns.flatMap(([name, pattern], place) => {
      Atomics.store(progress, 0, index * patterns.length + place)
      const matches = []
      try {
        if (text.search(pattern) < 0) return matches
        for (const found of text.matchAll(pattern)) if (found[0]) matches.push([found.index, found.index + found[0].length, name])
        return matches
      } catch {
        return [[0, text.length, name]]
      }
    })))
    Atomics.store(progress, 0, -1)
  })`

/** How long one pattern may take on one text. */
const MAX_MATCH_MS = 1000
const WATCH_MS = 50

/** The matches in each text, or else which pattern took too long on which text. */
export type Outcome = Match[][] | { slow: string; index: number }

export interface Matcher {
  match(texts: string[], patterns: Record<string, string>): Promise<Outcome>
  close(): Promise<void>
}

export function createMatcher(): Matcher {
  const oneAtATime = pLimit(1)
  let thread: { worker: Worker; progress: Int32Array } | undefined

  function start(): NonNullable<typeof thread> {
    const progress = new Int32Array(new SharedArrayBuffer(4)).fill(-1)
    const worker = new Worker(WORKER, { eval: true, workerData: progress, execArgv: [] })
    worker.unref()
    return { worker, progress }
  }

  async function close(): Promise<void> {
    const worker = thread?.worker
    thread = undefined
    await worker?.terminate()
  }

  async function match(texts: string[], given: Record<string, string>): Promise<Outcome> {
    thread ??= start()
    const { worker, progress } = thread
    const names = Object.keys(given)
    let watch: NodeJS.Timeout | undefined
    const stuck = new Promise<Outcome>((resolve) => {
      // Ticks are counted and not the clock, so that a pause of the whole process blames no pattern.
      let [seen, ticks] = [-1, 0]
      watch = setInterval(() => {
        const step = Atomics.load(progress, 0)
        ticks = step === seen && step >= 0 ? ticks + 1 : 0
        seen = step
        if (ticks * WATCH_MS >= MAX_MATCH_MS)
          resolve({ slow: names[step % names.length] as string, index: Math.floor(step / names.length) })
      }, WATCH_MS)
    })
    worker.postMessage({ texts, patterns: Object.entries(given).map(([name, text]) => [name, compilePattern(text)]) })
    let outcome: Outcome | undefined
    try {
      outcome = await Promise.race([stuck, once(worker, 'message').then(([matches]) => matches as Match[][])])
      return outcome
    } finally {
      clearInterval(watch)
      if (!Array.isArray(outcome)) await close()
    }
  }

  return { match: (texts, patterns) => oneAtATime(match, texts, patterns), close: () => oneAtATime(close) }
}
