import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { FileRequest } from '../../collector/file.ts'
import { MEDIA_TYPES } from '../../collector/otlp/reply.ts'
import { RpcStatus } from '../../collector/otlp/schema.ts'
import { formatCount } from '../../store/format.ts'
import { type Client, callApi, type Destination, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { readInputs } from '../inputs.ts'
import { print } from '../terminal.ts'

const MAX_TRIES = 30
/** Requests that are under way together share a commit. */
const PARALLEL_REQUESTS = 16

export async function importFiles(paths: string[], options: Destination & { project?: string }): Promise<void> {
  await withClient(options, { create: true }, async (client) => {
    await callApi(client, '/api/health')
    const { spans, files } = await sendFiles(client, paths, options.project)
    print(`Imported ${formatCount(spans, 'span')} from ${formatCount(files, 'file')} into ${client.name}.`)
  })
}

/** Resolves once they have been scanned. */
export async function sendFiles(
  client: Client,
  paths: string[],
  project?: string,
): Promise<{ spans: number; files: number }> {
  const route = `/api/import${project ? `?${new URLSearchParams({ project })}` : ''}`
  let spans = 0
  const files = await readInputs(paths, async (file, path) => {
    await pLimit(PARALLEL_REQUESTS).map(file.requests, (request) => send(client, route, request, path))
    spans += file.spans.length
  })
  await client.settle()
  return { spans, files }
}

async function send(client: Client, route: string, { body, encoding }: FileRequest, path: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    const response = await client.fetch(route, {
      method: 'POST',
      headers: { 'content-type': MEDIA_TYPES[encoding] },
      body,
    })
    const reply = Buffer.from(await response.arrayBuffer())
    if (response.ok) return
    if (response.status !== 503 || tries === MAX_TRIES) {
      const isProtobuf = response.headers.get('content-type') === MEDIA_TYPES.protobuf
      const reason = isProtobuf ? JSON.stringify(RpcStatus.decode(reply)) : reply.toString()
      throw new UsageError(
        `${path} was refused with ${response.status}: ${reason}\nImporting again is safe: no span is stored twice.`,
      )
    }
    await sleep(1000)
  }
}
