import { StoreUnavailableError } from '../store/failures.ts'
import type { Finding } from '../store/finding.ts'
import type { Span } from '../store/span.ts'
import type { ChangedTurn, Changes } from '../store/telemetry.ts'
import type { Joiner, Place, Tie } from '../store/ties.ts'
import type { Turn } from '../store/turn.ts'
import { isTimeToYield, yieldToOthers } from './slices.ts'

// One turn that cannot be joined, read, saved or checked must not hold up the others. It is reported and set aside,
// and its spans stay whole in the store. An outage of the store is nobody's fault: the batch just comes again.

type Report = (error: unknown) => void

/** Each costs a save of the whole batch. Past this, what is still under suspicion is set aside. */
const MAX_TRIALS = 64

function rethrowOutage(error: unknown): void {
  if (error instanceof StoreUnavailableError) throw error
}

function halves<Item>(items: Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2)
  return [items.slice(0, middle), items.slice(middle)]
}

/** Those that `attempt` takes together, found by halving. It has already failed on them all. */
async function sift<Item>(items: Item[], attempt: (some: Item[]) => Promise<unknown>): Promise<Item[]> {
  let kept: Item[] = []
  const suspects = items.length > 1 ? halves(items) : []
  for (const some of suspects) {
    if (suspects.indexOf(some) === MAX_TRIALS) break
    try {
      await attempt([...kept, ...some])
      kept = [...kept, ...some]
    } catch (error) {
      rethrowOutage(error)
      if (some.length > 1) suspects.push(...halves(some))
    }
  }
  return kept
}

/** A trace that cannot be joined stays a turn by itself. */
export function joinSafely({ tieOf, place }: Joiner, report: Report): Joiner {
  function placeable(kept: Tie[], suspects: Tie[]): Tie[] {
    try {
      place([...kept, ...suspects])
      return [...kept, ...suspects]
    } catch (cause) {
      if (suspects.length > 1) return halves(suspects).reduce(placeable, kept)
      report(new Error(`Trace ${suspects[0]?.traceId} could not be joined with others`, { cause }))
      return kept
    }
  }
  return {
    tieOf(spans) {
      try {
        const tie = tieOf(spans)
        return tie && Number.isFinite(tie.startTime) ? tie : null
      } catch {
        // It is reported when it is assembled.
        return null
      }
    },
    place(ties) {
      try {
        return place(ties)
      } catch {
        const alone = ties.map(({ traceId }): [string, Place] => [
          traceId,
          { turnId: traceId, circle: traceId, isOver: false },
        ])
        return new Map([...alone, ...place(halves(ties).reduce(placeable, []))])
      }
    },
  }
}

interface GuardOptions {
  plan: { assemble(changed: ChangedTurn): Turn }
  /** Once a batch's turns are saved, and until it is finished, this gives the same turns again. */
  next(): Promise<Changes | null>
  onError: Report
}

type Saved = { batch: Changes; turns: Turn[] }

interface Guard {
  saveTurns(batch: Changes): Promise<Saved>
  /** Resolves to those that were saved. */
  saveFindings(batch: Changes, findings: Finding[]): Promise<Finding[]>
  /** Does the work on all the turns at once, or failing that on each part of them that it can. */
  eachTurn<Result>(done: string, turns: Turn[], work: (some: Turn[]) => Promise<Result>): Promise<Result[]>
}

export function guardBatch({ plan: { assemble }, next, onError }: GuardOptions): Guard {
  const idOf = ({ spans }: ChangedTurn): string => spans[0].traceId

  function assembleBare(changed: ChangedTurn): Turn {
    const bare = (span: Span): Span => ({
      ...span,
      attributes: {},
      events: [],
      resource: {},
      log: span.log && { ...span.log, body: null },
    })
    try {
      return assemble({ ...changed, spans: changed.spans.map(bare) as ChangedTurn['spans'] })
    } catch {
      const stump: Span = { ...bare(changed.spans[0]), name: '', scope: '', parentSpanId: null, log: undefined }
      return assemble({ quiet: true, spans: [stump] })
    }
  }

  function assembleWhole(changed: ChangedTurn): Turn {
    try {
      return assemble(changed)
    } catch (cause) {
      onError(new Error(`The attributes of trace ${idOf(changed)} could not be read`, { cause }))
      return assembleBare(changed)
    }
  }

  async function save(batch: Changes, whole?: string[]): Promise<Saved> {
    const isWhole = whole && new Set(whole)
    const turns: Turn[] = []
    for (const changed of batch.turns) {
      turns.push(isWhole?.has(idOf(changed)) === false ? assembleBare(changed) : assembleWhole(changed))
      if (isTimeToYield()) await yieldToOthers()
    }
    await batch.saveTurns(turns)
    return { batch, turns }
  }

  /** A batch can be saved only once, since it knows which rows it replaces. */
  async function again(): Promise<Changes> {
    const batch = await next()
    if (!batch) throw new StoreUnavailableError('The turns in hand were deleted while they were scanned')
    return batch
  }

  const eachTurn: Guard['eachTurn'] = async (done, turns, work) => {
    try {
      return [await work(turns)]
    } catch (cause) {
      rethrowOutage(cause)
      if (turns.length === 0) throw cause
      if (turns.length === 1) {
        onError(new Error(`Turn ${turns[0]?.turnId} could not be ${done}`, { cause }))
        return []
      }
      const results = []
      for (const some of halves(turns)) results.push(...(await eachTurn(done, some, work)))
      return results
    }
  }

  return {
    eachTurn,
    saveTurns: (batch) =>
      save(batch).catch(async (cause) => {
        rethrowOutage(cause)
        await save(batch, [])
        const saveWith = async (whole: string[]): Promise<Saved> => save(await again(), whole)
        const all = batch.turns.map(idOf)
        // A failure that does not come twice sets nothing aside.
        const retried = await saveWith(all).catch(rethrowOutage)
        if (retried) return retried
        const kept = await sift(all, saveWith)
        for (const turnId of all.filter((one) => !kept.includes(one)))
          onError(new Error(`Turn ${turnId} could only be saved without its attributes`, { cause }))
        return saveWith(kept)
      }),
    async saveFindings(batch, findings) {
      try {
        await batch.saveFindings(findings)
        return findings
      } catch (cause) {
        rethrowOutage(cause)
        const { saveFindings } = await again()
        if (await saveFindings(findings).then(() => true, rethrowOutage)) return findings
        const kept = await sift(findings, saveFindings)
        await saveFindings(kept)
        for (const { rule, turnId } of findings.filter((finding) => !kept.includes(finding)))
          onError(new Error(`A finding of ${rule} in turn ${turnId} could not be saved`, { cause }))
        return kept
      }
    },
  }
}
