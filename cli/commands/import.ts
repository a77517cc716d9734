import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_REQUEST_BYTES } from '../../collector/intake.ts'
import { encodeRequests } from '../../collector/otlp/encode.ts'
import { MEDIA_TYPES } from '../../collector/otlp/reply.ts'
import { formatCount } from '../../store/format.ts'
import { type Client, type Destination, pendingTurns, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { readInputs } from '../inputs.ts'
import { whileScanning } from '../progress.ts'
import { print, warn } from '../terminal.ts'

const MAX_TRIES = 30
/** In characters, which are three bytes at most. */
const REQUEST_LENGTH = 16 * 2 ** 20

interface Sent {
  spans: number
  logs: number
  files: number
}

export async function importFiles(paths: string[], options: Destination & { project?: string }): Promise<void> {
  await withClient(options, { create: true }, async (client) => {
    await pendingTurns(client)
    if (options.config && client.name !== options.data)
      warn(
        `The server at ${client.name} stores these by its own config file, redaction included, and not by ${options.config}.`,
      )
    const sent = await sendFiles(client, paths, options.project)
    print(`Imported ${describe(sent)} from ${formatCount(sent.files, 'file')} into ${client.name}.`)
  })
}

function describe({ spans, logs }: Sent): string {
  return formatCount(spans, 'span') + (logs > 0 ? ` and ${formatCount(logs, 'log record')}` : '')
}

/**
 * Resolves once they have been scanned. Whatever their format and size, they go as large requests, one after another,
 * so that log records arrive in the order of the files.
 */
export async function sendFiles(client: Client, paths: string[], project?: string): Promise<Sent> {
  const route = `/api/import${project ? `?${new URLSearchParams({ project })}` : ''}`
  const sent: Sent = { spans: 0, logs: 0, files: 0 }
  try {
    sent.files = await readInputs(paths, async (records) => {
      for (const request of encodeRequests(records, REQUEST_LENGTH)) await send(client, route, Buffer.from(request))
      for (const { log } of records) sent[log ? 'logs' : 'spans']++
    })
  } catch (error) {
    if (!(error instanceof UsageError) || sent.spans + sent.logs === 0) throw error
    throw new UsageError(
      `${error.message}\nStored before that: ${describe(sent)}. Importing again is safe: nothing is stored twice.`,
    )
  }
  await whileScanning(client.settle(), () => pendingTurns(client))
  return sent
}

async function send(client: Client, route: string, body: Buffer): Promise<void> {
  if (body.length > MAX_REQUEST_BYTES) {
    const traceId = /"traceId":"(\w+)"/.exec(body.toString('latin1'))?.[1]
    const what = traceId ? `A span or log record of trace ${traceId}` : 'A log record'
    throw new UsageError(`${what} is over ${MAX_REQUEST_BYTES / 2 ** 20} MiB by itself. Shorten or remove it.`)
  }
  for (let tries = 1; ; tries++) {
    const response = await client.fetch(route, { method: 'POST', headers: { 'content-type': MEDIA_TYPES.json }, body })
    const reply = await response.text()
    if (response.ok) return
    if (response.status !== 503 || tries === MAX_TRIES) {
      throw new UsageError(`${client.name} refused the import with ${response.status}: ${reply}`)
    }
    await sleep(1000)
  }
}
