import { createReadStream } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import pLimit from 'p-limit'
import type { Logger } from 'pino'
import { Refusal } from '../agent/refusal.ts'
import type { Tracer } from '../agent/tracing.ts'
import type { DataCare } from '../api/data.ts'
import { createExpiry } from '../rules/expiry.ts'
import { createRetention, type Retention, type RetentionSettings } from '../rules/retention.ts'
import { IN_MEMORY } from '../store/duckdb/open.ts'
import { isFile, type ServerUpkeep, type Upkeep } from '../store/upkeep.ts'
import { DATABASES, freeDiskBytes, leftBehind, makeScratch, type Stores, sizesOf } from './data-folder.ts'
import { createDeletion, type DeletionOptions } from './deletion.ts'
import type { ReplayStore } from './replay-store.ts'

interface Options extends Omit<DeletionOptions, 'telemetry' | 'workspace' | 'replays' | 'flushOwnSpans'> {
  tracer(): Promise<Tracer>
  stores: Stores
  replays: ReplayStore
  settings(): RetentionSettings
  log: Logger
}

/** Retention, deletion, compaction and copies. One at a time, so that a backup never has half a deletion. */
export function createDataCare({
  stores,
  replays,
  settings,
  log,
  ...services
}: Options): DataCare & Omit<Retention, 'enforce'> {
  const { telemetry, workspace, folder } = stores
  const oneAtATime = pLimit(1)
  let isServing = false
  const deletion = createDeletion({
    ...services,
    flushOwnSpans: async () => (isServing ? (await services.tracer()).flush() : undefined),
    telemetry,
    workspace,
    replays: async () =>
      stores.hasReplays() ? { erasure: (await replays.open()).erasure, between: replays.between } : null,
  })

  async function databases(): Promise<Map<string, Upkeep | ServerUpkeep>> {
    const all = new Map<string, Upkeep | ServerUpkeep>([
      [DATABASES.workspace, workspace.upkeep],
      [DATABASES.telemetry, telemetry.upkeep],
    ])
    return stores.hasReplays() ? all.set(DATABASES.replays, (await replays.open()).upkeep) : all
  }

  /** A copy that filled the disk would stop ingest too. */
  async function checkRoom(upkeeps: Upkeep[]): Promise<void> {
    if (folder === IN_MEMORY) throw new Refusal('conflict', 'there is no data folder', 'Name one with --data.')
    let needed = 0
    for (const upkeep of upkeeps) needed += await upkeep.reclaim()
    const free = await freeDiskBytes(folder)
    if (needed * 1.1 < free) return
    const [wanted, left] = [needed * 1.1, free].map((bytes) => `${Math.ceil(bytes / 1e6)} MB`)
    throw new Refusal(
      'conflict',
      `a copy of the data needs about ${wanted}, and the data folder's disk has ${left} free`,
      'Make room there, and then compact or back up again.',
    )
  }

  async function compact(upkeep: Upkeep | ServerUpkeep): Promise<void> {
    if (isFile(upkeep)) await checkRoom([upkeep])
    await upkeep.compact()
  }

  /** What `make` wrote is deleted once it has been sent. */
  async function sendOnce(make: (scratch: string) => Promise<Readable>): Promise<Readable> {
    const scratch = await makeScratch(folder)
    const remove = (): Promise<void> =>
      rm(scratch, { recursive: true, force: true }).catch((err) => log.error({ err }, 'A copy could not be deleted'))
    try {
      return (await make(scratch)).once('close', remove)
    } catch (error) {
      await remove()
      throw error
    }
  }

  function retain(upkeep: Upkeep | ServerUpkeep): Omit<Retention, 'enforce'> {
    const shared = {
      settings,
      between: services.engine.between,
      onError: (err: unknown) => log.error({ err }, 'Retention failed'),
    }
    if (!isFile(upkeep)) {
      const onUnsupported = (): void => log.warn('retention.maxSize does not apply to ClickHouse. Use retention.days')
      return createExpiry({ ...shared, upkeep, onUnsupported })
    }
    return createRetention({
      ...shared,
      erasure: telemetry.erasure,
      upkeep: { ...upkeep, compact: () => oneAtATime(() => compact(upkeep)) },
      sizes: () => sizesOf(folder),
      onPass({ isStuck, ...pass }) {
        if (!isStuck) return log.info(pass, 'Retention made room')
        log.warn(
          pass,
          'What retention spares takes most of retention.maxSize. Raise it, or delete labels, datasets or chats',
        )
      },
    })
  }
  const retention = retain(telemetry.upkeep)

  return {
    start() {
      isServing = true
      retention.start()
    },
    stop: () => retention.stop().then(() => oneAtATime(() => undefined)),
    preview: (subject) => oneAtATime(() => deletion.preview(subject)),
    async erase(subject) {
      const { held, stillIn } = await oneAtATime(() => deletion.erase(subject))
      return {
        held,
        stillIn: [...stillIn, ...leftBehind(stores).map((name) => `perhaps ${name}, from before ClickHouse`)],
      }
    },
    compact: () =>
      oneAtATime(async () => {
        const bytesBefore = (await sizesOf(folder)).folder
        for (const upkeep of (await databases()).values()) await compact(upkeep)
        return { bytesBefore, bytesAfter: (await sizesOf(folder)).folder }
      }),
    backup: () =>
      oneAtATime(async () => {
        const [all, { pack }] = await Promise.all([databases(), import('./backup.ts')])
        // A server's databases are backed up with its own tools.
        const files = new Map([...all].flatMap(([name, upkeep]) => (isFile(upkeep) ? [[name, upkeep] as const] : [])))
        await checkRoom([...files.values()])
        return sendOnce((scratch) => pack(folder, files, scratch))
      }),
    parquet: (view, selection) =>
      sendOnce(async (scratch) => {
        const file = join(scratch, 'view.parquet')
        await oneAtATime(() => telemetry.writeParquet({ view, selection, file }))
        return createReadStream(file)
      }),
  }
}
