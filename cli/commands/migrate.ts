import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { dialectProblem } from '../../rules/custom/definition.ts'
import { type Address, describeAddress } from '../../store/clickhouse/address.ts'
import { openTransferTarget } from '../../store/clickhouse/transfer.ts'
import { openTransferSource } from '../../store/duckdb/transfer.ts'
import { StoreUnavailableError } from '../../store/failures.ts'
import { formatCount } from '../../store/format.ts'
import { type Config, loadConfig } from '../config.ts'
import { DATABASES, openDataFolder } from '../data-folder.ts'
import { UsageError } from '../errors.ts'
import { createLog } from '../log.ts'
import { type Comparison, checkTarget, compareCounts, copyRecords, copySpans, mismatches } from '../migration.ts'
import { type Progress, whileScanning, withProgress } from '../progress.ts'
import { addressIn, replaysAt, type StoreChoice } from '../store-choice.ts'
import { openStoreMemory, type StoreMemory } from '../store-memory.ts'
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
  const { comparisons, isWhole, halted } = await using(data, choice, config, async (tracehound, memory) => {
    const begin = (): Promise<void> => memory.noteMigration(address, 'begun')
    const comparisons = await copy(join(data, DATABASES.telemetry), address, begin, () => scan(tracehound))
    const file = join(data, DATABASES.replays)
    const replays = existsSync(file) ? await copy(file, replaysAt(address), begin, tracehound.scanReplays) : []
    const lost = mismatches(replays).map((one) => ({ ...one, isOfReplays: true }))
    const isWhole = mismatches(comparisons).length + lost.length === 0
    if (isWhole) await memory.noteMigration(address, 'done')
    const halted = tracehound.rulebook
      .current()
      .entries.flatMap(({ custom }) => (custom && dialectProblem(custom, 'clickhouse') ? custom.id : []))
    return { comparisons: [...comparisons, ...lost], isWhole, halted }
  }).catch((error) => {
    throw error instanceof StoreUnavailableError
      ? new UsageError(`${error.message}\nRun this again to go on from where it stopped.`)
      : error
  })

  const rows = comparisons.map(({ what, source, target, ...one }) => [
    (NAMES[what] ?? what.replace('_', ' ')) + ('isOfReplays' in one ? ' of replays' : ''),
    formatCount(source),
    formatCount(target),
  ])
  printTable([['', 'DuckDB', 'ClickHouse'], ...rows], [false, true, true])
  if (halted.length > 0)
    warn(
      `\nThese rules are in DuckDB's SQL, and find nothing on ClickHouse until you rewrite them: ${halted.join(', ')}.`,
    )
  if (!isWhole) {
    process.exitCode = 1
    return warn(
      '\nThe counts differ, so the folder goes on using its own telemetry. Migrate to a database of another name.',
    )
  }
  print(`\nCopied to ${describeAddress(address)}. Start the server with the same --store.`)
  print(
    `${DATABASES.telemetry} and ${DATABASES.replays} are no longer used. Delete them from ${data}: no deletion reaches them.`,
  )
}

async function using<Result>(
  data: string,
  choice: StoreChoice,
  config: Config,
  work: (tracehound: Tracehound, memory: StoreMemory) => Promise<Result>,
): Promise<Result> {
  const stores = await openDataFolder(data, { ...choice, purpose: 'migrate' })
  const memory = await openStoreMemory(stores.workspace)
  const tracehound = await wire({ stores, config, log: createLog() })
  return work(tracehound, memory).finally(tracehound.close)
}

function scan({ engine }: Tracehound): Promise<void> {
  return whileScanning(engine.drain(), engine.pending)
}

async function copy(
  file: string,
  address: Address,
  begin: () => Promise<void>,
  derive: () => Promise<void>,
): Promise<Comparison[]> {
  const [source, target] = [await openTransferSource(file), openTransferTarget(address)]
  try {
    await checkTarget(target)
    await begin()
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
