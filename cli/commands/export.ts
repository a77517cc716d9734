import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import { type Destination, pendingTurns, readAnswer, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { formatMegabytes, whileScanning, withProgress } from '../progress.ts'
import { warn } from '../terminal.ts'

const FILTERS = ['project', 'session', 'turn', 'from', 'to', 'last'] as const

export type ExportOptions = Destination & Partial<Record<(typeof FILTERS)[number] | 'output', string>>

export async function exportTraces(options: ExportOptions): Promise<void> {
  const query = new URLSearchParams()
  for (const name of FILTERS) {
    // A shell variable that is not set must not turn one session into everything.
    if (options[name] === '') throw new UsageError(`--${name} is empty. Give it a value, or leave it out.`)
    if (options[name]) query.set(name, options[name])
  }
  const file = options.output === '-' ? undefined : options.output
  await withClient(options, { create: false }, async (client) => {
    await whileScanning(client.settle(), () => pendingTurns(client))
    const response = await client.fetch(`/api/export?${query}`)
    if (!response.ok || !response.body) return readAnswer(client, response)
    await save(response.body, file)
    if (file) warn(`Exported to ${file}.`)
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
