import { createReadStream } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { UsageError } from './errors.ts'

export interface Input {
  name: string
  /** It was asked for, and not found in a folder. */
  named: boolean
  /** Unknown for a pipe. */
  size: number | undefined
  open(): Readable
}

/** The files that these paths stand for. `-` is standard input. */
export async function listInputs(paths: string[]): Promise<Input[]> {
  return (await Promise.all(paths.map(inputsAt))).flat()
}

async function inputsAt(path: string): Promise<Input[]> {
  if (path === '-') {
    if (process.stdin.isTTY) throw new UsageError('"-" reads standard input, and nothing is piped to it.')
    return [{ name: 'standard input', named: true, size: undefined, open: () => process.stdin }]
  }
  const entry = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`${path}: ${error.code === 'ENOENT' ? 'no such file or folder' : error.message}`)
  })
  if (!entry.isDirectory()) return [fileAt(path, true, entry.isFile() ? entry.size : undefined)]
  const files = (await filesUnder(path)).sort()
  // A broken link is reported when it is opened.
  return Promise.all(files.map(async (file) => fileAt(file, false, (await stat(file).catch(() => null))?.size ?? 0)))
}

function fileAt(path: string, named: boolean, size: number | undefined): Input {
  return { name: path, named, size, open: () => createReadStream(path, { highWaterMark: 256 * 1024 }) }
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
