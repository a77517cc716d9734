import { setTimeout as sleep } from 'node:timers/promises'
import { formatCount } from '../store/format.ts'
import { showStatus } from './terminal.ts'

export interface Progress {
  label: string
  /** From 0 to 1. Without it there is no bar. */
  share?: number | undefined
  detail: string
}

const REDRAW_MS = 200
const BAR_WIDTH = 24

export function progressLine({ label, share, detail }: Progress): string {
  if (share === undefined) return `${label}  ${detail}`
  const done = Math.min(1, share)
  const bar = '█'.repeat(Math.floor(done * BAR_WIDTH)).padEnd(BAR_WIDTH, '░')
  return `${label.padEnd(8)} ${bar} ${String(Math.floor(done * 100)).padStart(3)}%  ${detail}`
}

/** Shows how far the work is, if standard error is a terminal. Quick work shows nothing, and nothing stays. */
export async function withProgress<Result>(
  work: Promise<Result>,
  measure: () => Progress | Promise<Progress>,
): Promise<Result> {
  if (!process.stderr.isTTY) return work
  const ended = new AbortController()
  async function draw(): Promise<void> {
    for (;;) {
      await sleep(REDRAW_MS, undefined, { signal: ended.signal })
      showStatus(progressLine(await measure()))
    }
  }
  // Whatever stops the measuring either stops the work too, or does not matter.
  const drawing = draw().catch(() => undefined)
  try {
    return await work
  } finally {
    ended.abort()
    await drawing
    showStatus('')
  }
}

export function whileScanning(work: Promise<void>, pending: () => Promise<number>): Promise<void> {
  let most = 1
  return withProgress(work, async () => {
    const left = await pending()
    most = Math.max(most, left)
    return { label: 'Scanning', share: 1 - left / most, detail: `${formatCount(left, 'trace')} to go` }
  })
}

export function formatMegabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`
}
