import { setTimeout as sleep } from 'node:timers/promises'
import { DAY } from '../../store/buckets.ts'
import { isAtLeast, type Severity } from '../../store/finding.ts'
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
  /** A target that listens at this severity or below has had its chance to hear of it. */
  oldNewsUpTo?: Severity | undefined
  alert: Omit<Alert, 'id' | 'time' | 'url'> & { path: string }
}

export interface Outbox {
  /** Resolves once the alert is durably queued for each target that wants it. */
  raise(occasion: Occasion): Promise<void>
  /** The latest first. */
  deliveries(): Delivery[]
  /** Sends a test alert to each of them at once, and tells how it went. */
  test(targets: AlertTarget[]): Promise<{ target: string; error: string | null }[]>
  start(): void
  stop(): Promise<void>
}

export interface OutboxOptions {
  workspace: Workspace
  targets(): AlertTarget[]
  /** Where people reach the web app. */
  baseUrl(): string
  issueExists(issueId: string): Promise<boolean>
  onError(error: unknown): void
}

const MINUTE = 60_000
const FLOOD = { alerts: 20, withinMs: 10 * MINUTE }
/** A root can arrive just before its children, and the turn then looks wrong for a moment. */
const SETTLE_MS = 2000
const MAX_RETRY_WAIT_MS = 10 * MINUTE
export const KEEP_MS = 30 * DAY

type Stored = Delivery & { key: string; raisedAt: number }

/** Delivers at least once: an alert is on disk before it is sent, and is tried for a day. */
export async function openOutbox({
  workspace,
  targets,
  baseUrl,
  issueExists,
  onError,
}: OutboxOptions): Promise<Outbox> {
  const stored = await workspace.collection<Stored>('alerts')
  const stopping = new AbortController()
  // Each target has one delivery under way, so that a slow one holds up no other.
  const sending = new Map<string, Promise<void>>()
  let timer: NodeJS.Timeout | undefined

  const complete = ({ path, ...alert }: Occasion['alert'], id: string): Alert => ({
    id,
    time: new Date().toISOString(),
    ...alert,
    url: path,
  })

  // The address is added when it is sent, as a command that queues an alert has none.
  const send = (target: AlertTarget, alert: Alert): Promise<string | null> =>
    sendAlert(target, { ...alert, url: baseUrl() + alert.url }, stopping.signal)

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
      nextTry: now + (alert.event === 'new' ? SETTLE_MS : 0),
      error: null,
    }
    await stored.put(id, { ...delivery, key, raisedAt: now })
  }

  async function deliver(item: Stored): Promise<void> {
    const { id, event, issueId } = item.alert
    if (event === 'new' && issueId && !(await issueExists(issueId))) return stored.remove(id)
    const target = targets().find(({ name }) => name === item.target)
    const error = target ? await send(target, item.alert) : 'the target was removed'
    if (error && stopping.signal.aborted) return
    const state = !error ? 'sent' : Date.now() - item.raisedAt < DAY ? 'queued' : 'abandoned'
    const nextTry = Date.now() + Math.min(1000 * 2 ** item.attempts, MAX_RETRY_WAIT_MS)
    await stored.update(id, { ...item, state, error, attempts: item.attempts + 1, nextTry })
    for (const [oldId, old] of stored.items)
      if (old.raisedAt < Date.now() - KEEP_MS && old.state !== 'queued') await stored.remove(oldId)
  }

  /** If an outcome cannot be saved, the alert stays due, and would be sent again without end. */
  async function pause(error: unknown): Promise<void> {
    onError(error)
    await sleep(MINUTE, undefined, { signal: stopping.signal }).catch(() => undefined)
  }

  function sendDue(): void {
    if (!timer || stopping.signal.aborted) return
    const due = [...stored.items.values()].filter((item) => item.state === 'queued' && item.nextTry <= Date.now())
    for (const item of due.sort((a, b) => a.raisedAt - b.raisedAt)) {
      if (sending.has(item.target)) continue
      const free = (): boolean => sending.delete(item.target)
      sending.set(item.target, deliver(item).catch(pause).finally(free).then(sendDue))
    }
  }

  return {
    async raise(occasion) {
      for (const target of targets()) if (wants(target, occasion)) await queue(target.name, occasion)
      sendDue()
    },
    deliveries: () =>
      [...stored.items.values()]
        .sort((a, b) => b.raisedAt - a.raisedAt)
        .map(({ key, raisedAt, ...delivery }) => delivery),
    test: (chosen) =>
      Promise.all(
        chosen.map(async (target) => ({
          target: target.name,
          error: await send(target, complete(TEST, stableId(Date.now()))),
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

function wants({ project, minSeverity, events }: AlertTarget, { alert, oldNewsUpTo }: Occasion): boolean {
  if (oldNewsUpTo && isAtLeast(oldNewsUpTo, minSeverity)) return false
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
