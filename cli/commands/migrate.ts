import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Address, describeAddress } from '../../store/clickhouse/address.ts'
import { openTransferTarget } from '../../store/clickhouse/transfer.ts'
import { openTransferSource } from '../../store/duckdb/transfer.ts'
import { StoreUnavailableError } from '../../store/failures.ts'
import { formatCount } from '../../store/format.ts'
import { type Config, loadConfig } from '../config.ts'
import { DATABASES, openDataFolder } from '../data-folder.ts'
import { UsageError } from '../errors.ts'
import { createLog } from '../log.ts'
import { type Comparison, compareCounts, copyRecords, copySpans, mismatches } from '../migration.ts'
import { type Progress, whileScanning, withProgress } from '../progress.ts'
import { addressIn, replaysAt, type StoreChoice } from '../store-choice.ts'
import { print, printTable, warn } from '../terminal.ts'
import { type Tracehound, wire } from '../wiring.ts'

export interface MigrateOptions extends StoreChoice {
  data: string
  config?: string | undefined
}

const NAMES: Partial<Record<Comparison['what'], string>> = {
  logs: 'log records',
  issue_states: "issues' states",
  findings: "models' findings",
  rule_findings: "rules' findings",
}

const TELL_EVERY_MS = 10_000

export async function migrate({ data, config: file, ...choice }: MigrateOptions): Promise<void> {
  const address = addressIn(choice)
  if (!address)
    throw new UsageError('Name the database to copy to, with --store clickhouse://USER:PASSWORD@HOST:8123/DATABASE.')
  if (!existsSync(join(data, DATABASES.telemetry)))
    throw new UsageError(`There is no telemetry in ${data}. Name the folder with --data.`)
  const config = loadConfig(file)

  // What is compared must have been derived with the same settings on both sides.
  await using(data, { store: 'duckdb' }, config, scan)
  const comparisons = await using(data, choice, config, async (tracehound) => {
    const replays = join(data, DATABASES.replays)
    if (existsSync(replays)) await copy(replays, replaysAt(address), tracehound.scanReplays)
    return copy(join(data, DATABASES.telemetry), address, () => scan(tracehound))
  }).catch((error) => {
    throw error instanceof StoreUnavailableError
      ? new UsageError(`${error.message}\nRun this again to go on from where it stopped.`)
      : error
  })

  const rows = comparisons.map(({ what, source, target }) => [
    NAMES[what] ?? what.replace('_', ' '),
    formatCount(source),
    formatCount(target),
  ])
  printTable([['', 'DuckDB', 'ClickHouse'], ...rows], [false, true, true])
  if (mismatches(comparisons).length > 0) {
    process.exitCode = 1
    return warn('\nThe counts differ. The folder still holds all of its telemetry: --store duckdb goes back to it.')
  }
  print(`\nCopied to ${describeAddress(address)}. Start the server with the same --store.`)
  print(`${join(data, DATABASES.telemetry)} is no longer used, and can be deleted.`)
}

async function using<Result>(
  data: string,
  choice: StoreChoice,
  config: Config,
  work: (tracehound: Tracehound) => Promise<Result>,
): Promise<Result> {
  const tracehound = await wire({ stores: await openDataFolder(data, choice), config, log: createLog() })
  return work(tracehound).finally(tracehound.close)
}

function scan({ engine }: Tracehound): Promise<void> {
  return whileScanning(engine.drain(), engine.pending)
}

async function copy(file: string, address: Address, derive: () => Promise<void>): Promise<Comparison[]> {
  const [source, target] = [await openTransferSource(file), openTransferTarget(address)]
  try {
    let progress: Progress = { label: 'Copying', detail: '' }
    let told = performance.now()
    const copying = copySpans(source, target, (copied, total) => {
      progress = {
        label: 'Copying',
        share: copied / (total || 1),
        detail: `${formatCount(copied)} of ${formatCount(total, 'span')}`,
      }
      // A copy that takes hours is often run where there is no terminal.
      if (process.stderr.isTTY || performance.now() - told < TELL_EVERY_MS) return
      told = performance.now()
      warn(`Copied ${progress.detail}`)
    })
    await withProgress(copying, () => progress)
    await derive()
    await copyRecords(source, target)
    return await compareCounts(source, target)
  } finally {
    await Promise.all([source.close(), target.close()])
  }
}
