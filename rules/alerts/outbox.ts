import { isAtLeast } from '../../store/finding.ts'
import { stableId } from '../../store/ids.ts'
import type { Workspace } from '../../store/workspace.ts'
import { sendAlert } from './send.ts'
import type { Alert, AlertTarget } from './targets.ts'

export interface Delivery {
  target: string
  alert: Alert
  state: 'queued' | 'sent' | 'abandoned'
  attempts: number
  nextTry: number
  error: string | null
}

export interface Occasion {
  /** What it is about. A target hears of one key once within `quietMs`. */
  key: string
  quietMs: number
  alert: Omit<Alert, 'id' | 'time' | 'url'> & { path: string }
}

export interface Outbox {
  /** Resolves once the alert is durably queued for each target that wants it. */
  raise(occasion: Occasion): Promise<void>
  /** The latest first. */
  deliveries(): Delivery[]
  /** Sends a test alert to each target at once, and tells how it went. */
  test(): Promise<{ target: string; error: string | null }[]>
  start(): void
  stop(): Promise<void>
}

export interface OutboxOptions {
  workspace: Workspace
  targets(): AlertTarget[]
  /** Where people reach the web app. */
  baseUrl(): string
  onError(error: unknown): void
}

const MINUTE = 60_000
const DAY = 24 * 60 * MINUTE
const FLOOD = { alerts: 20, withinMs: 10 * MINUTE }
const MAX_RETRY_WAIT_MS = 10 * MINUTE
export const KEEP_MS = 30 * DAY

type Stored = Delivery & { key: string; raisedAt: number }

/** Delivers at least once: an alert is on disk before it is sent, and is tried for a day. */
export async function openOutbox({ workspace, targets, baseUrl, onError }: OutboxOptions): Promise<Outbox> {
  const stored = await workspace.collection<Stored>('alerts')
  const stopping = new AbortController()
  // Each target has one delivery under way, so that a slow one holds up no other.
  const sending = new Map<string, Promise<void>>()
  let timer: NodeJS.Timeout | undefined

  const complete = ({ path, ...alert }: Occasion['alert'], id: string): Alert => ({
    id,
    time: new Date().toISOString(),
    ...alert,
    url: baseUrl() + path,
  })

  async function queue(target: string, { key, quietMs, alert }: Occasion): Promise<void> {
    const now = Date.now()
    const earlier = [...stored.items.values()].filter((item) => item.target === target)
    if (earlier.some((item) => item.key === key && item.raisedAt > now - quietMs)) return
    const flooded = earlier.filter((item) => item.raisedAt > now - FLOOD.withinMs).length >= FLOOD.alerts
    if (flooded && alert.event !== 'more') return queue(target, HELD_BACK)
    const id = stableId(target, key, now)
    const delivery: Delivery = {
      target,
      alert: complete(alert, id),
      state: 'queued',
      attempts: 0,
      nextTry: now,
      error: null,
    }
    await stored.put(id, { ...delivery, key, raisedAt: now })
  }

  async function deliver(item: Stored): Promise<void> {
    const target = targets().find(({ name }) => name === item.target)
    const error = target
      ? await sendAlert(target, item.alert, stopping.signal)
      : 'the target is no longer in the config file'
    if (error && stopping.signal.aborted) return
    const state = !error ? 'sent' : Date.now() - item.raisedAt < DAY ? 'queued' : 'abandoned'
    const nextTry = Date.now() + Math.min(1000 * 2 ** item.attempts, MAX_RETRY_WAIT_MS)
    await stored.put(item.alert.id, { ...item, state, error, attempts: item.attempts + 1, nextTry })
    for (const [id, old] of stored.items)
      if (old.raisedAt < Date.now() - KEEP_MS && old.state !== 'queued') await stored.remove(id)
  }

  function sendDue(): void {
    if (!timer || stopping.signal.aborted) return
    const due = [...stored.items.values()].filter((item) => item.state === 'queued' && item.nextTry <= Date.now())
    for (const item of due.sort((a, b) => a.raisedAt - b.raisedAt)) {
      if (sending.has(item.target)) continue
      const free = (): boolean => sending.delete(item.target)
      sending.set(item.target, deliver(item).finally(free).then(sendDue, onError))
    }
  }

  return {
    async raise(occasion) {
      for (const target of targets()) if (wants(target, occasion.alert)) await queue(target.name, occasion)
      sendDue()
    },
    deliveries: () =>
      [...stored.items.values()]
        .sort((a, b) => b.raisedAt - a.raisedAt)
        .map(({ key, raisedAt, ...delivery }) => delivery),
    test: () =>
      Promise.all(
        targets().map(async (target) => ({
          target: target.name,
          error: await sendAlert(target, complete(TEST, stableId(Date.now()))),
        })),
      ),
    start() {
      timer = setInterval(sendDue, 500)
    },
    async stop() {
      clearInterval(timer)
      stopping.abort()
      await Promise.all(sending.values())
    },
  }
}

function wants({ project, minSeverity, events }: AlertTarget, alert: Occasion['alert']): boolean {
  return (
    (project ?? alert.project) === alert.project &&
    isAtLeast(alert.severity, minSeverity) &&
    events.some((event) => event === alert.event)
  )
}

const ABOUT_NO_ISSUE = { project: null, issueId: null, rule: null, turnId: null, path: '/issues' }

const HELD_BACK: Occasion = {
  key: 'more',
  quietMs: FLOOD.withinMs,
  alert: {
    ...ABOUT_NO_ISSUE,
    event: 'more',
    severity: 'high',
    title: 'More is going wrong than fits in alerts',
    message: `There were ${FLOOD.alerts} alerts within ${FLOOD.withinMs / MINUTE} minutes, so further ones are left out for now. The list of issues has them all.`,
  },
}

const TEST: Occasion['alert'] = {
  ...ABOUT_NO_ISSUE,
  event: 'test',
  severity: 'low',
  title: 'Alerts from Tracehound arrive here',
  message: 'Nothing is wrong.',
}
