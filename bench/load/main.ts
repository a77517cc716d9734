// Measures ingest, reads, memory and disk on seeded traffic. docs/performance.md has the method and the figures.
import { cpus } from 'node:os'
import { Command } from 'commander'
import { formatCount } from '../../store/format.ts'
import { DIALECTS } from './dialects.ts'
import { measureLarge, type Report } from './large.ts'
import { costOfTurn, PACES } from './long-turn.ts'
import {
  type Intake,
  idleShare,
  inFolder,
  ingest,
  ingestElsewhere,
  ingestFresh,
  LIGHT,
  percentile,
  timeFindings,
  withServer,
} from './measures.ts'
import type { Kind } from './traffic.ts'

interface Options {
  large?: number
  clickhouse?: number
  peer?: string[]
  peerSpans: number
}

const SPANS = { light: 400_000, chat: 80_000 }
const LATENCY_SECONDS = 25
const SHORTER_TURN = { 'in batches': 3000, 'span by span': 300, 'scanned span by span': 30 }

const { large, clickhouse, peer, peerSpans } = new Command('npm run bench --')
  .option('--large <spans>', 'only fill one store with so many spans, such as 10000000, and read it', Number)
  .option(
    '--clickhouse <spans>',
    'only measure a collector and a main node on ClickHouse, with so many light spans',
    Number,
  )
  .option('--peer <json...>', 'only compare with other OTLP endpoints, each {"name", "url", "count", "headers"}')
  .option('--peer-spans <spans>', 'how many spans each of them gets', Number, 10_000)
  .parse()
  .opts<Options>()

const report: Report = (measure, figure) => console.log(`| ${measure} | ${figure} |`)
const rate = ({ perSecond }: Intake): string => `${formatCount(Math.round(perSecond))}/s`
const nameOf = ({ shape, dialect }: Kind): string => `${shape}, ${dialect}`

async function measureIngest(): Promise<void> {
  let peak = 0
  for (const shape of ['light', 'chat'] as const) {
    for (const dialect of Object.keys(DIALECTS) as Kind['dialect'][]) {
      const run = await ingestFresh({ shape, dialect }, SPANS[shape])
      if (nameOf({ shape, dialect }) === nameOf(LIGHT)) peak = run.perSecond
      report(
        `Ingest and scan: ${nameOf({ shape, dialect })}, ${formatCount(Math.round(run.bytes / run.spans), 'byte')} a span`,
        `${rate(run)}, ${run.timesParse.toFixed(1)}x the time of JSON.parse; disk ${(run.bytes / run.diskBytes).toFixed(1)}x smaller; ${Math.round(run.peakBytes / 1e6)} MB of memory`,
      )
    }
  }
  await inFolder((folder) =>
    withServer(folder, async (server) => {
      report(
        'Start to ready; idle',
        `${Math.round(server.readyMs)} ms; ${((await idleShare(server)) * 100).toFixed(1)}% of a core`,
      )
      const spansPerSecond = Math.round(peak / 2)
      await ingest(server, { ...LIGHT, spans: spansPerSecond * LATENCY_SECONDS, spansPerSecond }, async (signal) => {
        const times = await timeFindings(server, signal)
        report(
          `Request to finding at ${formatCount(spansPerSecond)}/s, p95 of ${times.length}`,
          `${Math.round(percentile(times, 0.95))} ms`,
        )
      })
    }),
  )
}

function measureLongTurns(): Promise<void> {
  return inFolder((folder) =>
    withServer(folder, async (server) => {
      for (const pace of PACES) {
        const length = SHORTER_TURN[pace]
        // The first one is for the compiler.
        await costOfTurn(server, length, pace)
        const [short, long] = [await costOfTurn(server, length, pace), await costOfTurn(server, length * 10, pace)]
        report(
          `A turn of ${formatCount(length * 10, 'span')} against one of ${formatCount(length)}, ${pace}`,
          `${(long / short).toFixed(1)}x the processor time`,
        )
      }
    }),
  )
}

async function comparePeers(
  peers: { name: string; url: string; count: string; headers?: Record<string, string> }[],
): Promise<void> {
  const kinds: Kind[] = [LIGHT, { shape: 'chat', dialect: 'flat' }]
  for (const [round, kind] of kinds.entries()) {
    const own = await ingestFresh(kind, peerSpans)
    report(`Tracehound: ${nameOf(kind)}`, rate(own))
    for (const { name, count, ...target } of peers) {
      const theirs = await ingestElsewhere({ ...kind, ...target, spans: peerSpans, round: round + 1 }, count)
      report(
        `${name}: ${nameOf(kind)}`,
        `${rate(theirs)}; Tracehound is ${(own.perSecond / theirs.perSecond).toFixed(1)}x as fast`,
      )
    }
  }
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n\n| Measure | Figure |\n|---|---|`)
if (peer) await comparePeers(peer.map((given) => JSON.parse(given)))
else if (clickhouse) await (await import('./clickhouse.ts')).measureClickHouse(clickhouse, report)
else if (large) await measureLarge(large, report)
else await measureIngest().then(measureLongTurns)
