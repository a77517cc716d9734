import { randomBytes } from 'node:crypto'
import { parseAddress } from '../../store/clickhouse/address.ts'
import { type Database, openDatabase } from '../../store/clickhouse/database.ts'
import { formatCount } from '../../store/format.ts'
import { type Engine, inDatabase, startEngine } from '../../test/clickhouse/engine.ts'
import { type Report, readPages } from './large.ts'
import { inFolder, ingestFresh, LIGHT, percentile, timeFindings, timeIntake } from './measures.ts'
import { cpuSecondsOf, type Server, startServer } from './processes.ts'
import type { Kind } from './traffic.ts'

const CHAT: Kind = { shape: 'chat', dialect: 'json' }
const LATENCY_SECONDS = 20

/** Each role is timed while the other rests, since all of them share this machine's cores with ClickHouse. */
export async function measureClickHouse(lightSpans: number, report: Report): Promise<void> {
  const engine = await startEngine()
  try {
    for (const [kind, spans] of [
      [LIGHT, lightSpans],
      [CHAT, lightSpans / 10],
    ] as const) {
      const store = inDatabase(engine.url, `tracehound_bench_${randomBytes(4).toString('hex')}`)
      const database = openDatabase(parseAddress(store), 60_000)
      const tell: Report = (measure, figure) => report(`${kind.shape}: ${measure}`, figure)
      await inFolder((folder) => measureRoles({ engine, store, database, folder }, kind, spans, tell)).finally(() =>
        drop(database),
      )
    }
  } finally {
    await engine.stop()
  }
}

type Place = { engine: Engine; store: string; database: Database; folder: string }

async function measureRoles(
  { engine, store, database, folder }: Place,
  kind: Kind,
  wanted: number,
  report: Report,
): Promise<void> {
  const alone = await ingestFresh(kind, Math.min(wanted, 200_000))
  report('one process on DuckDB', `${formatCount(alone.perSecond)}/s`)

  /** The processor time that a node, and the embedded engine, have taken since now. */
  function meter(node: Server): (spans: number) => string {
    const read = (): number[] => [node.cpuSeconds(), engine.pid ? cpuSecondsOf(engine.pid) : Number.NaN]
    const before = read()
    return (spans) => {
      const [own, its] = read().map((seconds, index) => Math.round(((seconds - (before[index] ?? 0)) * 1e6) / spans))
      return `${own} µs a span there, ${its} in ClickHouse; ${Math.round(node.memory().peakBytes / 1e6)} MB`
    }
  }
  const againstDuckDB = (perSecond: number): string =>
    `${formatCount(perSecond)}/s, ${(perSecond / alone.perSecond).toFixed(2)}x that on DuckDB`

  let main = await startServer(folder, ['--store', store])
  const collector = await startServer(folder, ['--store', store, '--role', 'collector', '--main', main.url])
  try {
    await main.stop()
    const url = `${collector.url}/v1/traces`
    let cost = meter(collector)
    const taken = await timeIntake({ ...kind, spans: wanted, url }, async () => undefined)
    report('one collector stores', `${againstDuckDB(taken.perSecond)}; ${cost(taken.spans)}`)

    main = await startServer(folder, ['--store', store])
    cost = meter(main)
    const began = performance.now()
    await main.settle(1000)
    const perSecond = taken.spans / ((performance.now() - began) / 1000)
    report('the main node derives and scans', `${againstDuckDB(perSecond)}; ${cost(taken.spans)}`)
    const [{ spans = 0 } = {}] = await main.get<{ spans: number }[]>('/api/projects')
    if (spans !== taken.spans) throw new Error(`${taken.spans} spans were sent, and ${spans} are in turns.`)

    const { bytes } = await database.selectOne<{ bytes: number }>(
      'SELECT sum(bytes_on_disk) AS bytes FROM system.parts WHERE active AND database = $name',
      { name: `${database.address.database}_internal` },
    )
    report(
      'disk',
      `${formatCount(bytes / spans, 'byte')} a span, ${(taken.bytes / bytes).toFixed(1)}x smaller than on the wire`,
    )
    if (kind !== LIGHT) return
    for (const [page, times] of Object.entries(await readPages(main)))
      report(`${page} at ${formatCount(spans, 'span')}, p95`, `${Math.round(percentile(times, 0.95))} ms`)
    const spansPerSecond = Math.round(perSecond / 3)
    const traffic = { ...kind, url, spansPerSecond, spans: spansPerSecond * LATENCY_SECONDS, round: 5000 }
    await timeIntake(
      traffic,
      () => main.settle(),
      async (signal) => {
        const times = await timeFindings(main, signal, collector)
        report(
          `request to finding at ${formatCount(spansPerSecond)}/s, p95 of ${times.length}`,
          `${Math.round(percentile(times, 0.95))} ms`,
        )
      },
    )
  } finally {
    await Promise.all([collector.stop(), main.stop()])
  }
}

async function drop({ address, execute, close }: Database): Promise<void> {
  const { database: name, hasReader } = address
  for (const end of ['', '_internal', '_replays', '_replays_internal'])
    await execute(`DROP DATABASE IF EXISTS ${name}${end} SYNC`)
  if (hasReader) await execute(`DROP USER IF EXISTS ${name}_reader`)
  await close()
}
