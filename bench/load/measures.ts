import { execSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { bytesIn, prepareSender, type Server, startServer } from './processes.ts'
import type { Order } from './sender.ts'
import { type Kind, planTraffic, requestOf } from './traffic.ts'

export const LIGHT: Kind = { shape: 'light', dialect: 'json' }

export interface Intake {
  spans: number
  bytes: number
  perSecond: number
  /** Its time, against that of `JSON.parse` for the same spans. */
  timesParse: number
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN
}

export async function inFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'tracehound-bench-'))
  return work(folder).finally(() => rmSync(folder, { recursive: true }))
}

export async function withServer<Result>(folder: string, work: (server: Server) => Promise<Result>): Promise<Result> {
  const server = await startServer(folder)
  return work(server).finally(server.stop)
}

/** From the first request until `untilStored` resolves. `meanwhile` runs beside it, until its signal aborts. */
export async function timeIntake(
  order: Order,
  untilStored: (spans: number) => Promise<void>,
  meanwhile?: (signal: AbortSignal) => Promise<void>,
): Promise<Intake> {
  const { spans, bytes, parseSeconds, send } = await prepareSender(order)
  const sending = new AbortController()
  const began = performance.now()
  const beside = meanwhile?.(sending.signal)
  await send()
  sending.abort()
  await untilStored(spans)
  const seconds = (performance.now() - began) / 1000
  await beside
  return { spans, bytes, perSecond: spans / seconds, timesParse: seconds / parseSeconds }
}

export function ingest(
  server: Server,
  order: Omit<Order, 'url'>,
  meanwhile?: (signal: AbortSignal) => Promise<void>,
): Promise<Intake> {
  return timeIntake({ ...order, url: `${server.url}/v1/traces` }, () => server.settle(), meanwhile)
}

/** Into an empty folder, whose size is taken once the server has stopped. */
export function ingestFresh(kind: Kind, spans: number): Promise<Intake & { peakBytes: number; diskBytes: number }> {
  return inFolder(async (folder) => {
    const measured = await withServer(folder, async (server) => {
      const intake = await ingest(server, { ...kind, spans })
      const [{ spans: stored = 0 } = {}] = await server.get<{ spans: number }[]>('/api/projects')
      if (stored !== intake.spans) throw new Error(`${intake.spans} spans were sent, and ${stored} are stored.`)
      return { ...intake, peakBytes: server.memory().peakBytes }
    })
    return { ...measured, diskBytes: bytesIn(folder) }
  })
}

/** Into any OTLP endpoint. `count` is a shell command that prints how many spans can be queried there. */
export function ingestElsewhere(order: Order, count: string): Promise<Intake> {
  const stored = (): number => Number(execSync(count, { encoding: 'utf8' }))
  const before = stored()
  return timeIntake(order, async (spans) => {
    while (stored() < before + spans) await sleep(500)
  })
}

const PROBE_EVERY_MS = 250

/** How long each of a series of looping turns takes from its request until its page shows a finding, in milliseconds. */
export async function timeFindings(server: Server, signal: AbortSignal, inlet: Server = server): Promise<number[]> {
  const planned = planTraffic(LIGHT, 100_000, 2)
  const failing = new Set(planned.flatMap(({ error, traceId }) => (error ? traceId : [])))
  const times: number[] = []
  for (const traceId of failing) {
    if (signal.aborted) break
    const spans = planned.filter((span) => span.traceId === traceId)
    const body = JSON.stringify(requestOf(spans, String))
    const began = performance.now()
    await fetch(`${inlet.url}/v1/traces`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
    const read = (): Promise<{ findings: unknown[] }> => server.get(`/api/turns/${traceId}`)
    while ((await read().catch(() => ({ findings: [] }))).findings.length === 0) await sleep(20)
    times.push(performance.now() - began)
    await sleep(PROBE_EVERY_MS)
  }
  return times
}

const IDLE_SECONDS = 20

/** The share of a core that it takes with nothing to do. */
export async function idleShare(server: Server): Promise<number> {
  // V8 tidies its heap for a while after a start.
  await sleep(IDLE_SECONDS * 1000)
  const before = server.cpuSeconds()
  await sleep(IDLE_SECONDS * 1000)
  return (server.cpuSeconds() - before) / IDLE_SECONDS
}
