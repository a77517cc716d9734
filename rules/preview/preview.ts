import pLimit from 'p-limit'
import type { Finding } from '../../store/finding.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Turn } from '../../store/turn.ts'
import { spoilsBaseline } from '../check.ts'
import type { ScanPlan } from '../engine.ts'
import type { Draft } from '../rulebook.ts'
import { type Scanner, scanTurns } from '../scan.ts'
import { type Comparison, compare } from './compare.ts'
import { type Amount, batchesWithin, loadTurns } from './load.ts'

export interface PreviewRequest {
  ruleId: string
  draft: Draft
  project?: string | undefined
  turns: number
  /** Stops it after the batch in hand. */
  signal: AbortSignal
}

export interface Preview extends Comparison {
  turnsChecked: number
  complete: boolean
  since: number | null
  failedRules: string[]
}

export type Previewer = (request: PreviewRequest) => Promise<Preview>

export interface PreviewerOptions {
  telemetry: Pick<Telemetry, 'history' | 'reads' | 'sql'>
  plan(): Pick<ScanPlan, 'assemble'>
  onBug: Scanner['onBug']
}

interface Scan {
  checked: Map<string, { startTime: number; flagged: boolean }>
  /** The findings of each batch. */
  after: Finding[][]
  failedRules: Set<string>
}

const MAX_READ: Amount = { spans: 40_000, characters: 100_000_000 }
/** For reading the turns, and then again for checking them. */
const MAX_PHASE_MS = 4000

/** Scans the latest turns as a rescan would after a change of settings, and saves nothing. One runs at a time. */
export function createPreviewer({ telemetry: { history, reads, sql }, plan, onBug }: PreviewerOptions): Previewer {
  const oneAtATime = pLimit(1)

  /** Oldest first, as baselines learn from the turns that the new settings find healthy. */
  async function scanInOrder(batches: Iterable<Turn[]>, draft: Draft): Promise<Scan> {
    const { checked, after, failedRules }: Scan = { checked: new Map(), after: [], failedRules: new Set() }
    const scanner: Scanner = {
      ...draft,
      onBug,
      runSql: (text, turnIds) => sql.runOnTurns(text, turnIds, 'user'),
      history: {
        samples: async (query) =>
          (await history.samples(query)).map((sample) => ({
            ...sample,
            flagged: (checked.get(sample.turnId) ?? sample).flagged,
          })),
      },
    }
    for (const batch of batches) {
      const { findings, failed } = await scanTurns(batch, scanner)
      const flagged = new Set(findings.filter(spoilsBaseline).map(({ turnId }) => turnId))
      for (const { turnId, startTime } of batch) checked.set(turnId, { startTime, flagged: flagged.has(turnId) })
      for (const rule of failed.keys()) failedRules.add(rule)
      after.push(findings)
    }
    return { checked, after, failedRules }
  }

  async function preview({ ruleId, draft, project, turns, signal }: PreviewRequest): Promise<Preview> {
    const latest = signal.aborted ? [] : await history.latestTurns(turns + 1, project)
    const { assemble } = plan()
    const batches: Turn[][] = []
    for (const turnIds of whileInTime(batchesWithin(await history.sizes(latest.slice(0, turns)), MAX_READ), signal)) {
      batches.unshift(await loadTurns(reads, turnIds, assemble))
    }

    let scan = await scanInOrder(whileInTime(batches, signal), draft)
    // The time ran out before the latest turns. It is now known how many batches fit, so those are taken from the end.
    if (scan.after.length < batches.length) {
      scan = await scanInOrder(whileInTime(batches.slice(-Math.max(1, scan.after.length)), signal, Infinity), draft)
    }
    const { checked, after, failedRules } = scan

    const turnIds = latest.filter((turnId) => checked.has(turnId))
    const [now, marks] = [await history.findingsIn(turnIds), await history.marksIn(turnIds)]
    return {
      turnsChecked: turnIds.length,
      complete: turnIds.length === latest.length,
      since: checked.get(turnIds.at(-1) ?? '')?.startTime ?? null,
      ...compare(ruleId, { now, after: after.flat(), marks, turnIds }),
      failedRules: [...failedRules],
    }
  }

  return (request) => oneAtATime(preview, request)
}

function* whileInTime<Item>(items: Item[], signal: AbortSignal, ms = MAX_PHASE_MS): Generator<Item> {
  const deadline = Date.now() + ms
  for (const item of items) {
    if (signal.aborted || Date.now() > deadline) return
    yield item
  }
}
