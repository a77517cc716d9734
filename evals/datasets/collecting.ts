import { setTimeout as sleep } from 'node:timers/promises'
import { Refusal } from '../../agent/refusal.ts'
import type { Part, Workbench } from '../workbench.ts'
import { DEFAULTS, LIMITS } from './limits.ts'
import type { Collecting, Dataset, Shelf } from './shelf.ts'
import { casesOf, findIssue, originOf } from './sources.ts'

export interface Collector extends Required<Omit<Part, 'tools'>> {
  /** Takes the issue's turns from now on, up to `max` cases. Again for the same issue, it goes on with that cap. */
  collect(name: string, issueId: string, max: number): Promise<Dataset>
  stopCollecting(name: string, issueId: string): Promise<Dataset>
}

/** Between passes, so that a burst of traffic makes one version. */
const PAUSE_MS = 1000
const TURNS_A_PASS = 100
const MOST_FINDINGS = 2 * LIMITS.collected

export function createCollector(shelf: Shelf, bench: Workbench): Collector {
  const stopper = new AbortController()
  /** By dataset and issue, the turns that have nothing more to give. */
  const exhausted = new Map<string, Set<string>>()
  let working: Promise<void> | undefined
  let [isStarted, isDue] = [false, false]

  const amend = (name: string, issueId: string, edit: (old: Collecting) => Partial<Collecting>): Promise<Dataset> =>
    shelf.update(name, ({ collecting }) => ({
      collecting: collecting.map((old) => (old.issueId === issueId ? { ...old, ...edit(old) } : old)),
    }))

  async function runningSince(issueId: string): Promise<number[]> {
    const { issues, reads } = bench.telemetry
    const newest = await issues.examples(issueId, 'newest', DEFAULTS.examples)
    const details = await Promise.all([...new Set(newest.map(({ turnId }) => turnId))].map((id) => reads.turn(id)))
    return details.flatMap((detail) => (detail && !detail.turn.closed ? detail.turn.startTime : []))
  }

  async function take(name: string, { issueId, title, since }: Collecting): Promise<void> {
    const key = `${name} ${issueId}`
    const passed = exhausted.get(key) ?? new Set()
    exhausted.set(key, passed)
    const examples = (await bench.telemetry.issues.examples(issueId, 'newest', MOST_FINDINGS)).filter(
      ({ startTime, mark, turnId }) => startTime > since && mark !== 'wrong' && !passed.has(turnId),
    )
    if (examples.length === 0) return
    // A case that was removed is still in an earlier version, and so does not come back.
    const known = new Set((await shelf.open(name)).entries.flatMap(({ put }) => put.map(({ id }) => id)))
    const turnIds = [...new Set(examples.map(({ turnId }) => turnId))].reverse().slice(0, TURNS_A_PASS)
    const { cases, refused } = await casesOf(bench, turnIds, ({ flagged }) => flagged, issueId)
    const changed = await shelf.change(name, ({ dataset, contents }) => {
      const now = dataset.collecting.find((other) => other.issueId === issueId)
      const room = now ? Math.max(0, now.max - now.added) : 0
      const put = cases.filter(({ id }) => !known.has(id) && !contents.has(id)).slice(0, room)
      return { put, note: `Collected from ${originOf({ title })}` }
    })
    if (changed.added > 0) await amend(name, issueId, (old) => ({ added: old.added + changed.added }))
    // One that is still running is read again when it has ended.
    const done = turnIds.filter((turnId) => refused.get(turnId)?.reason !== 'conflict')
    for (const turnId of done) passed.add(turnId)
    if (done.length > 0 && examples.some(({ turnId }) => !turnIds.includes(turnId))) isDue = true
  }

  async function pass(): Promise<void> {
    for (const { name, collecting } of shelf.list()) {
      for (const wanted of collecting) {
        if (stopper.signal.aborted) return
        if (wanted.added >= wanted.max || wanted.problem) continue
        await take(name, wanted).catch(async (error) => {
          if (!(error instanceof Refusal)) return bench.onError(error)
          if (shelf.has(name)) await amend(name, wanted.issueId, () => ({ problem: error.message }))
        })
      }
    }
  }

  async function work(): Promise<void> {
    const { signal } = stopper
    while (isDue && !signal.aborted) {
      isDue = false
      await pass().catch(bench.onError)
      await sleep(PAUSE_MS, undefined, { signal, ref: false }).catch(() => undefined)
    }
    working = undefined
  }

  function notice(): void {
    if (!isStarted || stopper.signal.aborted || !shelf.list().some(({ collecting }) => collecting.length > 0)) return
    isDue = true
    working ??= work()
  }

  return {
    notice,
    start() {
      isStarted = true
      notice()
    },
    async stop() {
      stopper.abort()
      await working
    },
    async collect(name, given, max) {
      const { issueId, title, lastSeen } = await findIssue(bench.telemetry.issues, given)
      // By the turns' own clock, which may lag ours. A turn that is still running could not be added yet, and is due.
      const since = Math.min(lastSeen, Date.now(), ...(await runningSince(issueId)).map((start) => start - 1))
      const dataset = await shelf.update(name, ({ collecting }) => {
        const others = collecting.filter((other) => other.issueId !== issueId)
        const old = collecting.find((other) => other.issueId === issueId)
        return { collecting: [...others, { issueId, since, added: 0, ...old, title, max, problem: null }] }
      })
      exhausted.delete(`${name} ${issueId}`)
      notice()
      return dataset
    },
    stopCollecting: (name, issueId) =>
      shelf.update(name, ({ collecting }) => ({
        collecting: collecting.filter((other) => other.issueId !== issueId.trim().toLowerCase()),
      })),
  }
}
