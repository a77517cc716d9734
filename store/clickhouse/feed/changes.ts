import { DAY } from '../../buckets.ts'
import { changedTurnOf, type Gathered, gatherTurns } from '../../gathering.ts'
import type { ChangeFeed, Changes, Freshness } from '../../telemetry.ts'
import type { Joiner } from '../../ties.ts'
import type { Turn } from '../../turn.ts'
import type { Database } from '../database.ts'
import { removeTurns } from '../pruning.ts'
import { replaceTurns, type Source } from './derived.ts'
import { createDue, type DueTurn } from './due.ts'
import { replaceFindings } from './findings.ts'
import { countWaiting, type Entry, enqueue, readOldest, reminders, settle } from './inbox.ts'
import { readRelatives } from './relatives.ts'
import { loadTraces, type StoredTrace } from './traces.ts'

/** Only the main node derives, so these need not be stored. Each batch of turns gets a later revision. */
export interface Revisions {
  saved: number
  scanned: number
}

interface Batch {
  /** Those that are in the inbox. */
  entries: Entry[]
  due: DueTurn[]
}

const RETRY_MS = 1000
/** Spans that no replica shows after this long are lost, or have expired. */
const PATIENCE_MS = DAY

export function createChangeFeed(database: Database, revisions: Revisions): ChangeFeed {
  const due = createDue(database)
  /** The deliveries whose spans could not be seen yet, and when each is to be tried again. */
  const unseen = new Map<string, number>()
  let inHand: Batch | undefined
  let dueFirst = false

  /** New spans and due turns take turns, so that neither starves the other. */
  async function pickBatch(freshness: Freshness): Promise<Batch | null> {
    const resting = [...unseen].flatMap(([delivery, until]) => (until > Date.now() ? delivery : []))
    for (const isDue of [dueFirst, !dueFirst]) {
      const batch = isDue
        ? { entries: [], due: await due.next(freshness) }
        : { entries: await readOldest(database, resting), due: [] }
      dueFirst = !isDue
      if (batch.entries.length + batch.due.length > 0) return batch
    }
    return null
  }

  /** A replica may have an entry before it has the spans. Such an entry stays in the inbox. */
  function withSpans(entries: Entry[], traces: StoredTrace[]): Entry[] {
    const held = new Map(traces.map(({ traceId, spans }) => [traceId, new Set(spans.map(({ spanId }) => spanId))]))
    const isSeen = ({ traceId, spanIds, delivery, receivedAt }: Entry): boolean =>
      spanIds.every((spanId) => held.get(traceId)?.has(spanId)) ||
      (unseen.has(delivery) && receivedAt < Date.now() - PATIENCE_MS)
    const missing = new Set(entries.filter((entry) => !isSeen(entry)))
    for (const { delivery } of entries) unseen.delete(delivery)
    for (const { delivery } of missing) unseen.set(delivery, Date.now() + RETRY_MS)
    return entries.filter((entry) => !missing.has(entry))
  }

  async function next(freshness: Freshness, joiner: Joiner): Promise<Changes | null> {
    const picked = inHand ?? (await pickBatch(freshness))
    if (!picked) {
      revisions.scanned = revisions.saved
      return null
    }
    const named = [
      ...picked.entries,
      ...picked.due.flatMap(({ traceIds, isClosing }) => traceIds.map((traceId) => ({ traceId, live: isClosing }))),
    ]
    const traceIds = [...new Set(named.map(({ traceId }) => traceId))]
    const changed = await loadTraces(database, traceIds, picked.entries, ({ delivery }) => unseen.has(delivery))
    const batch = { ...picked, entries: withSpans(picked.entries, changed) }
    const liveTraces = new Set(named.flatMap(({ traceId, live }) => (live ? traceId : [])))
    const gathered = await gatherTurns(changed, joiner, {
      relatives: (query) => readRelatives(database, query),
      load: (others) => loadTraces(database, others),
    })
    const sources = gathered.map((turn) => sourceOf(turn, liveTraces))
    const derived = sources.flatMap(({ traces, live }) => traces.map(({ traceId }) => ({ traceId, live })))

    async function saveTurns(turns: Turn[]): Promise<void> {
      const listed = new Set(batch.entries.map(({ traceId }) => traceId))
      const unlisted = reminders(derived.filter(({ traceId }) => !listed.has(traceId)))
      await enqueue(database, unlisted)
      batch.entries.push(...unlisted)
      inHand = batch
      const revision = database.tick()
      await replaceTurns(database, sources, turns, { revision, recipe: freshness.recipe, noteOpen: due.noteOpen })
      revisions.saved = revision
    }

    return {
      turns: sources.map((source) => changedTurnOf(source, freshness)),
      saveTurns,
      saveFindings: (findings) => replaceFindings(database, sources, findings),
      async finish() {
        // If this fails, only the inbox knows what is left.
        inHand = undefined
        await settle(database, batch.entries)
        due.done(batch.due, freshness.recipe, new Set(derived.map(({ traceId }) => traceId)))
        revisions.scanned = revisions.saved
      },
    }
  }

  return {
    next,
    // In this order, since a turn that is no longer due has an entry until it is scanned.
    pending: async (freshness) => (await due.count(freshness)) + (await countWaiting(database)),
    // ClickHouse holds what waits, so senders need not.
    backlog: () => 0,
    isShared: true,
    progress: (recipe) =>
      database.selectOne('SELECT countIf(recipe = $recipe) AS done, count() AS total FROM internal.turns', { recipe }),
    async keepLatest(count) {
      const sql = 'SELECT turn_id FROM internal.turns ORDER BY received_at DESC, revision DESC OFFSET $count'
      const old = await database.select<{ turnId: string }>(sql, { count })
      await removeTurns(
        database,
        old.map(({ turnId }) => turnId),
      )
    },
  }
}

function sourceOf(turn: Gathered<StoredTrace>, liveTraces: Set<string>): Source {
  const { imported, receivedAt } = turn.traces.reduce((a, b) => (b.receivedAt >= a.receivedAt ? b : a))
  return {
    ...turn,
    imported,
    receivedAt,
    live: !imported && turn.traces.some(({ traceId }) => liveTraces.has(traceId)),
  }
}
