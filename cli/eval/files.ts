import { constants } from 'node:fs'
import { access, mkdir, open, readFile, stat } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { Refusal } from '../../agent/refusal.ts'
import { LIMITS, MIB } from '../../evals/datasets/limits.ts'
import { UsageError } from '../errors.ts'

const CAUSES: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }

/** `ifAbsent` is the fix for a file that cannot be read. */
export async function readCases<Item>(
  path: string,
  read: (bytes: Uint8Array) => Item[],
  ifAbsent: string,
): Promise<Item[]> {
  try {
    if ((await stat(path)).size > LIMITS.fileBytes)
      throw new UsageError(`${path} is over ${LIMITS.fileBytes / MIB} MiB. Split it.`)
    const items = read(await readFile(path))
    if (items.length === 0) throw new UsageError(`${path} has no cases. ${ifAbsent}`)
    if (items.length > LIMITS.cases) throw new UsageError(`${path} has over ${LIMITS.cases} cases. Split it.`)
    return items
  } catch (error) {
    if (error instanceof Refusal) throw new UsageError(`${path}: ${error.message}\n${error.hint}`)
    const { code, message } = error as NodeJS.ErrnoException
    throw code ? new UsageError(`Cannot read ${path}: ${CAUSES[code] ?? message}. ${ifAbsent}`) : error
  }
}

/** Before the run, which takes time and money. `others` are the command's files that it must not write over. */
export async function vetOutput(flag: string, path: string, others: (string | undefined)[]): Promise<void> {
  const identityOf = (file: string): Promise<string> =>
    stat(file, { bigint: true }).then(
      ({ dev, ino }) => `${dev} ${ino}`,
      () => resolve(file),
    )
  const taken = await Promise.all(others.flatMap((other) => (other === undefined ? [] : identityOf(other))))
  if (taken.includes(await identityOf(path)))
    throw new UsageError(`${flag} would write over ${path}, which this command needs. Name another file.`)
  try {
    await mkdir(dirname(resolve(path)), { recursive: true })
    await open(resolve(path), 'r+').then(
      (file) => file.close(),
      (error) => (error.code === 'ENOENT' ? access(dirname(path), constants.W_OK) : Promise.reject(error)),
    )
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException
    throw new UsageError(`Cannot write ${path}: ${CAUSES[code] ?? message}. Check ${flag}.`)
  }
}
