import { randomBytes } from 'node:crypto'
import { stableId } from './ids.ts'
import type { Telemetry } from './telemetry.ts'

// A replay's trace is known by its id alone, so its spans are kept apart whoever sends them, and whenever.

/** 48 bits, which a random id has once in 2.8e14. The last 7 bytes stay random, as samplers rely on. */
const MARK = '7e91a7d0c5b3'
const MARK_AT = 6

export function newReplayId(): string {
  const random = randomBytes(10).toString('hex')
  return random.slice(0, MARK_AT) + MARK + random.slice(MARK_AT)
}

export function isReplayId(traceId: string): boolean {
  return traceId.startsWith(MARK, MARK_AT) && /^[\da-f]{32}$/.test(traceId)
}

function inEach<Store, Item, Result>(
  production: Store,
  replays: () => Promise<Store>,
  items: Item[],
  idOf: (item: Item) => string,
  work: (store: Store, own: Item[]) => Promise<Result>,
): Promise<Result[]> {
  const replayed = items.filter((item) => isReplayId(idOf(item)))
  if (replayed.length === 0) return Promise.all([work(production, items)])
  const live = items.filter((item) => !isReplayId(idOf(item)))
  const apart = replays().then((store) => work(store, replayed))
  return Promise.all(live.length > 0 ? [work(production, live), apart] : [apart])
}

type Appending = Pick<Telemetry, 'append'>

export function appendApart(production: Appending, replays: () => Promise<Appending>): Telemetry['append'] {
  return async (spans) => {
    await inEach(
      production,
      replays,
      spans,
      ({ span }) => span.traceId,
      (store, own) => store.append(own),
    )
  }
}

/**
 * Production, except that a replay's spans go to a store of their own, where all that reads a turn by its id finds them.
 * Lists, figures and SQL stay production's. `replays` is not called until there is such an id.
 */
export function withReplays(production: Telemetry, replays: () => Promise<Telemetry>): Telemetry {
  const storeOf = async (traceId = ''): Promise<Telemetry> => (isReplayId(traceId) ? replays() : production)

  return {
    ...production,
    append: appendApart(production, replays),
    history: { ...production.history, transcript: async (id) => (await storeOf(id)).history.transcript(id) },
    reads: {
      ...production.reads,
      turn: async (id) => (await storeOf(id)).reads.turn(id),
      toolCall: async (id, callId) => (await storeOf(id)).reads.toolCall(id, callId),
      span: async (id, spanId) => (await storeOf(id)).reads.span(id, spanId),
      retoldTurn: async (id) => (await storeOf(id)).reads.retoldTurn(id),
      matches: async (query) => (await storeOf(query.turnIds[0])).reads.matches(query),
      async untilScanned(ids, signal) {
        await inEach(production, replays, ids, String, ({ reads }, own) => reads.untilScanned(own, signal))
      },
      spansOfTurns: async (ids) =>
        (await inEach(production, replays, ids, String, ({ reads }, own) => reads.spansOfTurns(own))).flat(),
      // A span's id has no mark, but is cited with its turn's.
      existing: async (ids) => [
        ...(await production.reads.existing(ids)),
        ...(ids.some(isReplayId) ? await (await replays()).reads.existing(ids) : []).filter(
          ({ kind }) => kind !== 'issue' && kind !== 'session',
        ),
      ],
    },
  }
}

/** The parent that a replayed agent is given. Whoever calls the agent and whoever writes that span both know it. */
export function rootSpanIdOf(traceId: string): string {
  return stableId(traceId)
}
