import { setImmediate } from 'node:timers/promises'
import type { TurnSize } from '../../store/history.ts'
import type { Reads } from '../../store/reads.ts'
import type { Turn } from '../../store/turn.ts'
import type { ScanPlan } from '../engine.ts'

export type Amount = Omit<TurnSize, 'turnId'>

const BATCH = { turns: 128, spans: 4096, characters: 8_000_000 }

/** As many of the first turns as fit, in batches. A turn that would not fit by itself is passed over. */
export function batchesWithin(sizes: TurnSize[], limit: Amount): string[][] {
  const batches: string[][] = []
  let total: Amount = { spans: 0, characters: 0 }
  let inBatch = total
  for (const size of sizes.filter((one) => fits(one, limit))) {
    total = plus(total, size)
    if (!fits(total, limit)) break
    inBatch = plus(inBatch, size)
    const batch = batches.at(-1)
    if (batch && batch.length < BATCH.turns && fits(inBatch, BATCH)) {
      batch.push(size.turnId)
    } else {
      batches.push([size.turnId])
      inBatch = size
    }
  }
  return batches
}

function plus(a: Amount, b: Amount): Amount {
  return { spans: a.spans + b.spans, characters: a.characters + b.characters }
}

function fits({ spans, characters }: Amount, limit: Amount): boolean {
  return spans <= limit.spans && characters <= limit.characters
}

/** Assembles closed turns from their stored spans, and lets other work in after each. */
export async function loadTurns(reads: Reads, turnIds: string[], assemble: ScanPlan['assemble']): Promise<Turn[]> {
  const turns: Turn[] = []
  for (const spans of await reads.spansOfTurns(turnIds)) {
    try {
      turns.push(assemble({ spans, quiet: true }))
    } catch {
      // The engine has logged this turn already.
    }
    await setImmediate()
  }
  return turns
}
