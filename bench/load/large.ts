import { setTimeout as sleep } from 'node:timers/promises'
import { seededRandom } from '../../examples/simulation/random.ts'
import { formatCount } from '../../store/format.ts'
import { idleShare, inFolder, ingest, LIGHT, percentile, withServer } from './measures.ts'
import { bytesIn, type Server } from './processes.ts'
import { MS_PER_SPAN } from './traffic.ts'

export type Report = (measure: string, figure: string) => void

const SEARCHED_SPANS = 1_000_000
const COMPARED_SPANS = 400_000
const READS = 20
const ms = (value: number): string => `${Math.round(value)} ms`
const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`

type Times = Record<string, number[]>

/** Fills one store, and measures it at 1 million spans and when it is full. */
export function measureLarge(total: number, report: Report): Promise<void> {
  // The traffic follows on in time, and ends now.
  const endAt = (spans: number): number => Math.round(Date.now() - (total + COMPARED_SPANS * 1.5 - spans) * MS_PER_SPAN)
  return inFolder(async (folder) => {
    let bytes = 0
    await withServer(folder, async (server) => {
      let [stored, round] = [0, 0]
      async function add(
        spans: number,
        meanwhile?: (signal: AbortSignal) => Promise<void>,
        spansPerSecond?: number,
      ): Promise<number> {
        const order = {
          ...LIGHT,
          spans,
          round,
          endMs: endAt(stored + spans),
          ...(spansPerSecond && { spansPerSecond }),
        }
        const intake = await ingest(server, order, meanwhile)
        stored += intake.spans
        bytes += intake.bytes
        round += 1000
        return intake.perSecond
      }
      const memory = (): void =>
        report(`Memory at ${formatCount(stored, 'span')}, peak so far`, megabytes(server.memory().peakBytes))

      const whenEmpty = await add(COMPARED_SPANS)
      await add(SEARCHED_SPANS - stored)
      memory()
      report(`Text search over ${formatCount(stored, 'span')}, p95`, ms(percentile(await timeSearches(server), 0.95)))
      await add(total - COMPARED_SPANS - stored)
      const whenFull = await add(COMPARED_SPANS)
      report(
        `Ingest at ${formatCount(stored, 'span')}`,
        `${formatCount(Math.round(whenFull))}/s, ${Math.round((whenFull / whenEmpty) * 100)}% of that on an empty store`,
      )

      const turnIds = await someTurns(server)
      const [quiet, half, full]: [Times, Times, Times] = [await readPages(server), {}, {}]
      let read = READS
      const readInto =
        (times: Times) =>
        async (signal: AbortSignal): Promise<void> => {
          while (!signal.aborted) {
            await timePages(server, turnIds[read++ % turnIds.length], times)
            await sleep(250)
          }
        }
      await add(COMPARED_SPANS / 2, readInto(half), Math.round(whenFull / 2))
      await add(COMPARED_SPANS, readInto(full))
      for (const [page, times] of Object.entries(quiet)) {
        const p95s = [times, half[page] ?? [], full[page] ?? []].map((some) => percentile(some, 0.95))
        report(
          `${page}: first read; p95 when quiet; at half the peak load; at the peak`,
          [times[0] ?? Number.NaN, ...p95s].map(ms).join('; '),
        )
      }
      memory()
    })
    report('Disk against the wire', `${(bytes / bytesIn(folder)).toFixed(1)}x smaller`)
    await withServer(folder, async (server) => {
      report(
        'Start to ready; idle',
        `${ms(server.readyMs)}; ${((await idleShare(server)) * 100).toFixed(1)}% of a core`,
      )
    })
  })
}

async function sql(server: Server, statement: string): Promise<string[]> {
  const headers = { 'content-type': 'application/json' }
  const response = await fetch(`${server.url}/api/sql`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ sql: statement }),
  })
  return ((await response.json()) as { rows: string[][] }).rows.flat()
}

/** Of any age. */
function someTurns(server: Server): Promise<string[]> {
  return sql(server, 'SELECT turn_id FROM turns ORDER BY reverse(turn_id) LIMIT 200')
}

async function timed(server: Server, path: string): Promise<number> {
  const began = performance.now()
  await server.get(path)
  return performance.now() - began
}

async function timePages(server: Server, turnId: string | undefined, times: Times): Promise<void> {
  const pages = {
    'Issue list': '/api/issues',
    'Session list': '/api/sessions',
    'One turn': `/api/turns/${turnId}`,
    Overview: '/api/overview',
  }
  for (const [page, path] of Object.entries(pages)) times[page] = [...(times[page] ?? []), await timed(server, path)]
}

export async function readPages(server: Server): Promise<Times> {
  const times: Times = {}
  for (const turnId of (await someTurns(server)).slice(0, READS)) await timePages(server, turnId, times)
  return times
}

/** Each for another word of a question, common or rare. */
async function timeSearches(server: Server): Promise<number[]> {
  const random = seededRandom(3)
  const times: number[] = []
  for (const question of await sql(server, `SELECT input FROM turns ORDER BY md5(turn_id) LIMIT ${READS}`))
    times.push(await timed(server, `/api/sessions?q=${random.pick(question.slice(0, -1).split(' '))}`))
  return times
}
