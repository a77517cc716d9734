import { createHash } from 'node:crypto'
import { createReadStream, existsSync } from 'node:fs'
import { cp, open, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { create, extract, list } from 'tar'
import { z } from 'zod'
import { FORMATS, formatOf } from '../store/duckdb/formats.ts'
import { syncFolder } from '../store/duckdb/upkeep.ts'
import { decodeJson } from '../store/json.ts'
import type { Upkeep } from '../store/upkeep.ts'
import { checkNotInUse, DATABASES, MEMORY_FOLDER, makeScratch } from './data-folder.ts'
import { UsageError } from './errors.ts'
import { VERSION } from './package.ts'

// A backup is a tar archive of a data folder, with a manifest of checksums.

const MANIFEST = 'backup.json'
const DATABASE_FILES: string[] = Object.values(DATABASES)

const manifestSchema = z.object({
  tracehound: z.string(),
  madeAt: z.iso.datetime(),
  formats: z.object({ telemetry: z.int(), workspace: z.int() }),
  sha256: z.record(z.string(), z.string()),
})

export type Manifest = z.output<typeof manifestSchema>

/** The copies begin together, so that they show one moment. */
export async function pack(folder: string, databases: Map<string, Upkeep>, scratch: string): Promise<Readable> {
  const madeAt = new Date().toISOString()
  const memory = join(folder, MEMORY_FOLDER)
  const notes = (existsSync(memory) ? await readdir(memory) : [])
    .map((name) => `${MEMORY_FOLDER}/${name}`)
    .filter(isMemory)
  const copies = await Promise.allSettled([
    ...[...databases].map(([name, upkeep]) => upkeep.copyTo(join(scratch, name))),
    ...notes.map((name) => cp(join(folder, name), join(scratch, name), { dereference: true })),
  ])
  for (const copy of copies) if (copy.status === 'rejected') throw copy.reason
  const manifest: Manifest = { tracehound: VERSION, madeAt, formats: FORMATS, sha256: {} }
  for (const name of [...databases.keys(), ...notes]) {
    const hash = createHash('sha256')
    await pipeline(createReadStream(join(scratch, name)), hash)
    manifest.sha256[name] = hash.digest('hex')
  }
  await writeFile(join(scratch, MANIFEST), JSON.stringify(manifest, null, 2))
  const archive = create({ cwd: scratch, portable: true }, [MANIFEST, ...Object.keys(manifest.sha256)])
  return Readable.from(archive, { objectMode: false })
}

function isMemory(name: string): boolean {
  return new RegExp(`^${MEMORY_FOLDER}/[\\w.-]+\\.md$`).test(name)
}

/** Reads all of it, and writes nothing. */
export async function checkBackup(file: string): Promise<Manifest> {
  const refuse = (cause: string): never => {
    throw new UsageError(`${file} is not a whole Tracehound backup: ${cause}. Make one with "tracehound backup".`)
  }
  const sums = new Map<string, string>()
  const text: Buffer[] = []
  await list({
    file,
    strict: true,
    onReadEntry(entry) {
      const hash = createHash('sha256')
      entry.on('data', (chunk) => (entry.path === MANIFEST ? text.push(chunk) : hash.update(chunk)))
      entry.on('end', () => sums.set(entry.path, entry.type === 'File' ? hash.digest('hex') : ''))
    },
  }).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall) throw new UsageError(`Cannot read ${file}: ${error.message}`)
    refuse(error.message)
  })
  const manifest =
    manifestSchema.safeParse(decodeJson(Buffer.concat(text).toString())).data ?? refuse(`it has no valid ${MANIFEST}`)
  if (manifest.formats.telemetry > FORMATS.telemetry || manifest.formats.workspace > FORMATS.workspace)
    throw new UsageError(
      `${file} was made by Tracehound ${manifest.tracehound}, in a format that ${VERSION} cannot read. Upgrade Tracehound.`,
    )
  for (const name of new Set([DATABASES.workspace, ...Object.keys(manifest.sha256)])) {
    if (!DATABASE_FILES.includes(name) && !isMemory(name)) refuse(`${name} does not belong in one`)
    if (!sums.has(name)) refuse(`${name} is missing`)
    if (sums.get(name) !== manifest.sha256[name]) refuse(`${name} is damaged`)
  }
  return manifest
}

/** What was there goes only once the backup has been unpacked beside it, and its databases have opened. */
export async function restore(file: string, folder: string, { force = false }): Promise<Manifest> {
  await checkNotInUse(folder)
  if (!force && existsSync(folder) && (await readdir(folder)).some((name) => name !== 'lost+found'))
    throw new UsageError(
      `The data folder ${folder} is not empty. Choose another with --data, or replace its data with --force.`,
    )
  const manifest = await checkBackup(file)
  const scratch = await makeScratch(folder)
  try {
    await extract({
      file,
      cwd: scratch,
      strict: true,
      preserveOwner: false,
      filter: (name) => Object.hasOwn(manifest.sha256, name),
    })
    for (const name of DATABASE_FILES.filter((one) => one in manifest.sha256))
      await formatOf(join(scratch, name)).catch((error: Error) => {
        throw new UsageError(`${name} in ${file} cannot be opened, so nothing was restored: ${error.message}`)
      })
    for (const name of Object.keys(manifest.sha256)) {
      const handle = await open(join(scratch, name), 'r+')
      await handle.sync().finally(() => handle.close())
    }
    await checkNotInUse(folder)
    // With their logs, which must never be replayed on the restored files.
    for (const name of await readdir(folder))
      if (name === MEMORY_FOLDER || DATABASE_FILES.some((one) => name === one || name.startsWith(`${one}.wal`)))
        await rm(join(folder, name), { recursive: true, force: true })
    for (const name of await readdir(scratch)) await rename(join(scratch, name), join(folder, name))
    await syncFolder(folder)
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
  return manifest
}
