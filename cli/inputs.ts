import { readdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { FILE_TOO_LARGE, MAX_FILE_BYTES, readTraceFile, type TraceFile } from '../collector/file.ts'
import { describeRejections } from '../collector/otlp/decode.ts'
import { MalformedError } from '../collector/otlp/values.ts'
import { formatCount } from '../store/format.ts'
import { UsageError } from './errors.ts'
import { warn } from './terminal.ts'

const FORMATS = 'Tracehound reads OTLP traces as JSON, JSON Lines or protobuf, gzipped or not.'

/**
 * Hands each trace file under the paths to `take`, and counts them. A named file that cannot be used is an error.
 * In a folder it is skipped, and listed on standard error.
 */
export async function readInputs(
  paths: string[],
  take: (file: TraceFile, path: string) => Promise<void>,
): Promise<number> {
  const inputs = (await Promise.all(paths.map(listFiles))).flat()
  let taken = 0
  for (const { path, named } of inputs) {
    const file = await read(path).catch((error: Error) => {
      if (!(error instanceof MalformedError) && !('code' in error)) throw error
      if (named) throw new UsageError(`${path}: ${error.message}\n${FORMATS}`)
      warn(`Skipped ${path}: ${error.message}`)
    })
    if (!file) continue
    if (file.damage.length > 0) {
      if (named) throw new UsageError(`${path}: ${describeRejections(file.damage)}\nMend or remove what is damaged.`)
      warn(`Left out ${formatCount(file.damage.length, 'line')} of ${path}: ${describeRejections(file.damage)}`)
    }
    if (file.rejections.length > 0) {
      warn(`Left out ${formatCount(file.rejections.length, 'span')} of ${path}: ${describeRejections(file.rejections)}`)
    }
    await take(file, path)
    taken++
  }
  if (taken === 0) throw new UsageError(`There are no traces in ${paths.join(', ')}.\n${FORMATS}`)
  return taken
}

async function read(path: string): Promise<TraceFile> {
  if ((await stat(path)).size > MAX_FILE_BYTES) throw new MalformedError(FILE_TOO_LARGE)
  return readTraceFile(await readFile(path))
}

async function listFiles(path: string): Promise<{ path: string; named: boolean }[]> {
  const entry = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`${path}: ${error.code === 'ENOENT' ? 'no such file or folder' : error.message}`)
  })
  if (!entry.isDirectory()) return [{ path, named: true }]
  return (await filesUnder(path)).sort().map((file) => ({ path: file, named: false }))
}

/** Hidden folders and node_modules are not searched, and links to folders are not followed. */
async function filesUnder(folder: string): Promise<string[]> {
  const files: string[][] = []
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name)
    if (entry.isFile() || entry.isSymbolicLink()) files.push([path])
    else if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name)) files.push(await filesUnder(path))
  }
  return files.flat()
}
