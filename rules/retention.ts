import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { DAY } from '../store/buckets.ts'
import type { Erasure } from '../store/erasure.ts'
import type { Upkeep } from '../store/upkeep.ts'

const MB = 1_000_000
const UNITS: Record<string, number> = { MB, GB: 1000 * MB, TB: 1000 ** 2 * MB }
const SIZE = /^(\d+(?:\.\d+)?) ?(MB|GB|TB)$/
const SIZE_HINT = 'expected a size such as 500MB or 20GB'
/** The write-ahead log alone grows to 16 MiB. */
const MIN_BYTES = 100 * MB

export const retentionSchema = z.strictObject({
  days: z.number().positive().max(36_500).optional(),
  maxSize: z
    .string(SIZE_HINT)
    .regex(SIZE, SIZE_HINT)
    .transform((text) => Number.parseFloat(text) * (UNITS[text.slice(-2)] ?? 0))
    .refine((bytes) => bytes >= MIN_BYTES, 'expected at least 100MB')
    .optional(),
})

export type RetentionSettings = z.output<typeof retentionSchema>

export interface RetentionOptions {
  erasure: Pick<Erasure, 'oldest' | 'countSpans' | 'removeTurns'>
  upkeep: Upkeep
  settings(): RetentionSettings
  /** On disk: of the whole data folder, and of the telemetry in it. */
  sizes(): Promise<{ folder: number; telemetry: number }>
  /** Runs work between two batches of the scan. */
  between<Result>(work: () => Promise<Result>): Promise<Result>
  onPass(pass: Pass): void
  onError(error: unknown): void
}

export interface Pass {
  /** How many were deleted. */
  turns: number
  compacted: boolean
  /** What must be spared leaves too little room under the limit. */
  isStuck: boolean
}

export interface Retention {
  enforce(): Promise<Pass>
  start(): void
  stop(): Promise<void>
}

const EVERY_MS = 5000
const AGE_EVERY_MS = 60_000
/** After a pass that could not help. */
const RETRY_MS = 60_000
const STEP = { turns: 2000, spans: 20_000 }
/** What the write-ahead log and a checkpoint, which writes row groups anew before it frees them, take at any size. */
const WORKING_BYTES = 200 * MB
/** A file that is mostly free blocks is compacted unasked only if that takes a moment. */
const SHRINK = { minFreeBytes: 16 * MB, maxLiveBytes: 100 * MB }

/** Deleting begins well under the limit, so that the file need not grow past it, and so need not be compacted. */
function marksUnder(limit: number): { beginAt: number; endAt: number } {
  const beginAt = limit - Math.max(limit / 4, Math.min(WORKING_BYTES, limit / 2))
  return { beginAt, endAt: beginAt * 0.8 }
}

export function createRetention({
  erasure,
  upkeep,
  settings,
  sizes,
  between,
  onPass,
  onError,
}: RetentionOptions): Retention {
  const stopping = new AbortController()
  let running: Promise<void> | undefined
  /** What deleted rows still took after the last pass. Without it, they would call for another at once. */
  let deadBytes = 0

  /** Scanning goes on between the steps. */
  async function removeOldest(before: number, wanted = Number.POSITIVE_INFINITY): Promise<number> {
    let [turns, spans] = [0, 0]
    while (spans < wanted && !stopping.signal.aborted) {
      const until = Math.min(wanted, spans + STEP.spans)
      const removed = await between(async () => {
        const turnIds: string[] = []
        for (const turn of await erasure.oldest({ before, limit: STEP.turns })) {
          if (spans >= until) break
          turnIds.push(turn.turnId)
          spans += turn.spans
        }
        if (turnIds.length > 0) await erasure.removeTurns(turnIds)
        return turnIds.length
      })
      if (removed === 0) break
      turns += removed
    }
    return turns
  }

  async function byAge(days: number): Promise<Pass> {
    const turns = await removeOldest(Math.round(Date.now() - days * DAY))
    const live = turns > 0 ? await upkeep.reclaim() : Number.POSITIVE_INFINITY
    const compacted =
      live <= SHRINK.maxLiveBytes && (await sizes()).telemetry - live > Math.max(live, SHRINK.minFreeBytes)
    if (compacted) await upkeep.compact()
    return { turns, compacted, isStuck: false }
  }

  async function bySize(limit: number): Promise<Pass> {
    const { beginAt, endAt } = marksUnder(limit)
    const { folder, telemetry } = await sizes()
    const pass = { turns: 0, compacted: false, isStuck: false }
    if (folder <= limit && (await taken()) - deadBytes <= beginAt) return pass
    const rest = folder - telemetry
    // Deleting every turn would not be enough.
    if (rest >= endAt) return { ...pass, isStuck: true }
    let live = await upkeep.reclaim()
    for (let allowed = endAt; rest + live > allowed; ) {
      // Turns differ in size, so it measures again after half of them at most.
      const share = (rest + live - endAt) / live
      const turns = await removeOldest(Date.now(), Math.ceil((await erasure.countSpans()) * Math.min(share, 0.5)))
      if (turns === 0) {
        pass.isStuck = true
        break
      }
      pass.turns += turns
      live = await upkeep.reclaim()
      // Chasing what has arrived meanwhile would never end.
      allowed = share > 0.5 ? endAt : beginAt
    }
    if (stopping.signal.aborted) return { ...pass, isStuck: false }
    // With only spared turns left, a copy is worth its pause if it wins back much.
    const { folder: size } = await sizes()
    pass.compacted = size > limit && (rest + live <= beginAt || size - rest - live > size / 4)
    if (pass.compacted) await upkeep.compact()
    deadBytes = pass.compacted ? 0 : Math.max(0, (await taken()) - rest - live)
    return pass
  }

  async function taken(): Promise<number> {
    return (await sizes()).folder - (await upkeep.usage()).freeBytes
  }

  async function enforce({ days, maxSize } = settings()): Promise<Pass> {
    const passes = [days && (await byAge(days)), maxSize && (await bySize(maxSize))].flatMap((pass) => pass || [])
    return {
      turns: passes.reduce((sum, { turns }) => sum + turns, 0),
      compacted: passes.some(({ compacted }) => compacted),
      isStuck: passes.some(({ isStuck }) => isStuck),
    }
  }

  async function run(): Promise<void> {
    const { signal } = stopping
    for (let [wait, agedAt] = [EVERY_MS, 0]; await sleep(wait, true, { signal, ref: false }).catch(() => false); ) {
      const { days, maxSize } = settings()
      const isAgeDue = days !== undefined && Date.now() - agedAt >= AGE_EVERY_MS
      if (isAgeDue) agedAt = Date.now()
      const pass = await enforce({ days: isAgeDue ? days : undefined, maxSize }).catch(onError)
      if (pass && (pass.turns > 0 || pass.compacted || pass.isStuck)) onPass(pass)
      wait = !pass || pass.isStuck ? RETRY_MS : EVERY_MS
    }
  }

  return {
    enforce: () => enforce(),
    start() {
      running ??= run()
    },
    async stop() {
      stopping.abort()
      await running
    },
  }
}
