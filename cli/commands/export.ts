import { createWriteStream } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { VIEW_NOTES } from '../../store/view-notes.ts'
import { type Destination, pendingTurns, readAnswer, withClient } from '../client.ts'
import { download } from '../download.ts'
import { UsageError } from '../errors.ts'
import { formatMegabytes, whileScanning, withProgress } from '../progress.ts'
import { warn } from '../terminal.ts'

const FILTERS = ['project', 'session', 'turn', 'from', 'to', 'last'] as const

export type ExportOptions = Destination &
  Partial<Record<(typeof FILTERS)[number] | 'output', string>> & { format?: 'otlp' | 'parquet'; view?: string[] }

export async function exportTraces(options: ExportOptions): Promise<void> {
  const query = new URLSearchParams()
  for (const name of FILTERS) {
    // A shell variable that is not set must not turn one session into everything.
    if (options[name] === '') throw new UsageError(`--${name} is empty. Give it a value, or leave it out.`)
    if (options[name]) query.set(name, options[name])
  }
  const file = options.output === '-' ? undefined : options.output
  if (options.format === 'parquet') return exportViews(options, query, file)
  if (options.view) throw new UsageError('--view is for Parquet. Add --format parquet.')
  await withClient(options, { create: false }, async (client) => {
    await whileScanning(client.settle(), () => pendingTurns(client))
    const response = await client.fetch(`/api/export?${query}`)
    if (!response.ok || !response.body) return readAnswer(client, response)
    await save(response.body, file)
    if (file) warn(`Exported to ${file}.`)
  })
}

async function exportViews(options: ExportOptions, query: URLSearchParams, folder: string | undefined): Promise<void> {
  if (!folder) throw new UsageError('Parquet is one file for each view. Name a folder for them with --output.')
  const known = Object.keys(VIEW_NOTES)
  const views = options.view?.flatMap((names) => names.split(',')) ?? known
  const unknown = views.find((view) => !known.includes(view))
  if (unknown !== undefined) throw new UsageError(`There is no view "${unknown}". The views are ${known.join(', ')}.`)
  await withClient(options, { create: false }, async (client) => {
    await whileScanning(client.settle(), () => pendingTurns(client))
    await mkdir(folder, { recursive: true }).catch((error: Error) => {
      throw new UsageError(`Cannot make the folder ${folder}: ${error.message}`)
    })
    for (const view of views) {
      const file = join(folder, `${view}.parquet`)
      const bytes = await download(client, await client.fetch(`/api/export/parquet?view=${view}&${query}`), file)
      warn(`Exported to ${file} (${formatMegabytes(bytes)}).`)
    }
  })
}

async function save(body: AsyncIterable<Uint8Array>, file: string | undefined): Promise<void> {
  let bytes = 0
  async function* lines(): AsyncGenerator<Uint8Array> {
    for await (const chunk of body) {
      bytes += chunk.length
      yield chunk
    }
  }
  const target = file ? createWriteStream(file) : process.stdout
  // Standard output is not ours to close, or to destroy with an error.
  const written = file?.endsWith('.gz')
    ? pipeline(lines, createGzip(), target)
    : pipeline(lines, target, { end: !!file })
  try {
    // The lines themselves may be going to the terminal.
    if (!file && process.stdout.isTTY) await written
    else await withProgress(written, () => ({ label: 'Exporting', detail: formatMegabytes(bytes) }))
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException
    if (code === 'EPIPE') return
    throw new UsageError(
      syscall
        ? `Cannot write ${file ?? 'to standard output'}: ${message}`
        : `The export broke off (${message}), so what was written is not whole. Check the server's log, and export again.`,
    )
  }
}
