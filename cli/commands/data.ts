import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { openKeyring } from '../../api/access/keyring.ts'
import type { DataCare } from '../../api/data.ts'
import { openWorkspace } from '../../store/duckdb/workspace.ts'
import type { Subject } from '../../store/erasure.ts'
import { checkBackup, restore } from '../backup.ts'
import { callApi, type Destination, withClient } from '../client.ts'
import { DATABASES } from '../data-folder.ts'
import { download } from '../download.ts'
import { UsageError } from '../errors.ts'
import { formatMegabytes } from '../progress.ts'
import { openStoreMemory } from '../store-memory.ts'
import { formatUtc, print, printable, printSection, warn } from '../terminal.ts'

type Result<Name extends keyof DataCare> = Awaited<ReturnType<DataCare[Name]>>
type Deleted = Result<'erase'> & { compacted: Result<'compact'> | null }

export type DeleteOptions = Destination & { project?: string; yes?: boolean; dryRun?: boolean; compact: boolean }

export async function deleteSubject(kind: Subject['kind'], id: string, options: DeleteOptions): Promise<void> {
  const { project, compact } = options
  // A shell variable that is not set must not turn one project into all.
  if (id === '' || project === '')
    throw new UsageError(`${id ? '--project' : `The ${kind}'s id`} is empty. Give it a value.`)
  const name = printable(`the ${kind} ${id}`)
  await withClient(options, { create: false }, async (client) => {
    const { held, projects } = await callApi<Result<'preview'>>(client, '/api/deletions/preview', { kind, id, project })
    if (held.length === 0)
      throw new UsageError(`Nothing of ${name} is in ${client.name}. Check the id: capitals count.`)
    const where = kind !== 'project' && projects.length > 0 ? printable(`, from ${projects.join(', ')}`) : ''
    printSection(
      `Deleting ${name} removes${where}:`,
      held.map(({ what, count }) => `${count.toLocaleString('en').padStart(9)}  ${what}`),
    )
    if (options.dryRun) return
    if (!options.yes && !(await confirm())) {
      process.exitCode = 1
      return print('Nothing was deleted.')
    }
    const { stillIn, compacted } = await callApi<Deleted>(client, '/api/deletions', { kind, id, project, compact })
    print(
      `\nDeleted ${name}. ${compacted ? describe(compacted) : 'Its bytes stay in the files until "tracehound compact".'}`,
    )
    if (stillIn.length > 0) warn(`It is still named in: ${stillIn.join(', ')}. Those are for you to edit or delete.`)
  })
}

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY) throw new UsageError('Nothing was deleted, as there is no terminal to ask on. Add --yes.')
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  const answer = await terminal.question('\nThis cannot be undone. Delete? [y/N] ').catch(() => '')
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}

function describe({ bytesBefore, bytesAfter }: Result<'compact'>): string {
  // A small folder can grow, as its write-ahead log goes into whole blocks.
  const from = bytesBefore > bytesAfter ? ` from ${formatMegabytes(bytesBefore)}` : ''
  return `The data folder was compacted${from} to ${formatMegabytes(bytesAfter)}.`
}

export async function compact(destination: Destination): Promise<void> {
  await withClient(destination, { create: false }, async (client) =>
    print(describe(await callApi(client, '/api/compact', {}))),
  )
}

export async function backup(file: string, options: Destination & { force?: boolean }): Promise<void> {
  if (existsSync(file) && !options.force)
    throw new UsageError(`${file} exists. Choose another name, or replace it with --force.`)
  await withClient(options, { create: false }, async (client) => {
    const bytes = await download(client, await client.fetch('/api/backup', { method: 'POST' }), file, checkBackup)
    print(`Backed up ${client.name} to ${file} (${formatMegabytes(bytes)}).`)
  })
}

export async function restoreBackup(
  file: string,
  options: { data: string; force?: boolean; check?: boolean },
): Promise<void> {
  try {
    const { madeAt } = await (options.check ? checkBackup(file) : restore(file, options.data, options))
    const made = formatUtc(Date.parse(madeAt))
    print(
      options.check ? `${file} is whole. It was made at ${made}.` : `Restored ${options.data} as it was at ${made}.`,
    )
    if (!options.check) await afterRestore(options.data)
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException
    throw syscall ? new UsageError(`Cannot restore into ${options.data}: ${message}`) : error
  }
}

async function afterRestore(folder: string): Promise<void> {
  const workspace = await openWorkspace(join(folder, DATABASES.workspace))
  try {
    await (await openStoreMemory(workspace)).disown()
    const keyring = await openKeyring(workspace)
    const names = keyring.list().map(({ name }) => name)
    const keys = keyring.isRequired()
      ? `These keys are in force: ${names.join(', ') || 'none'}.`
      : 'It has no keys, so on loopback it lets anyone in.'
    print(`${keys} Repeat any revocation or deletion that was made since.`)
  } finally {
    await workspace.close()
  }
}
