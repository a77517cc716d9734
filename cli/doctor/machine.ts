import { once } from 'node:events'
import { constants, existsSync } from 'node:fs'
import { access } from 'node:fs/promises'
import { createServer } from 'node:net'
import { dirname, resolve } from 'node:path'
import { formatCount } from '../../store/format.ts'
import { freeDiskBytes, hasData, sizesOf } from '../data-folder.ts'
import { formatMegabytes } from '../progress.ts'
import type { Check } from './check.ts'

const LITTLE_ROOM_BYTES = 1e9
const ANSWER_MS = 2000

export async function checkDataFolder(data: string): Promise<Check> {
  const path = resolve(data)
  let nearest = path
  while (!existsSync(nearest)) nearest = dirname(nearest)
  const failure = await access(`${nearest}/`, constants.W_OK).catch((error: NodeJS.ErrnoException) => error)
  if (failure) {
    const text = `${nearest} ${failure.code === 'ENOTDIR' ? 'is a file' : 'cannot be written to'}.`
    return { subject: 'folder', state: 'problem', text, fix: 'Name another folder with --data.' }
  }
  const free = await freeDiskBytes(nearest)
  const holds = hasData(path) ? `takes ${formatMegabytes((await sizesOf(path)).folder)}` : 'has no data yet'
  const text = `${path} ${holds}. Its disk has ${formatCount(free / 1e6)} MB free.`
  return free < LITTLE_ROOM_BYTES
    ? { subject: 'folder', state: 'note', text, fix: 'Make room, or set retention: a full disk stops ingest.' }
    : { subject: 'folder', state: 'ok', text }
}

/** For when no server holds the data folder. */
export async function checkPorts(port: number, grpcPort: number): Promise<Check[]> {
  const url = `http://127.0.0.1:${port}`
  if (await isFree(port)) {
    const http: Check = {
      subject: 'port',
      state: 'note',
      text: `No server is running. Port ${port} is free.`,
      fix: 'Start one with "tracehound serve".',
    }
    if (await isFree(grpcPort)) return [http]
    const text = `Port ${grpcPort} is taken, so a server would start without gRPC.`
    return [http, { subject: 'port', state: 'note', text, fix: 'Choose another with --grpc-port.' }]
  }
  const health = await fetch(`${url}/api/health`, { signal: AbortSignal.timeout(ANSWER_MS) })
    .then((response) => response.json() as Promise<{ pendingTurns?: number } | null>)
    .catch(() => null)
  if (health?.pendingTurns === undefined) {
    const fix = 'Stop it, or give serve another --port, and your exporters that one.'
    return [
      {
        subject: 'port',
        state: 'problem',
        text: `Another program has port ${port}, and gets the traces that are sent there.`,
        fix,
      },
    ]
  }
  const text = `The Tracehound on port ${port} has another data folder, and traces that are sent there go into that.`
  return [
    { subject: 'port', state: 'problem', text, fix: `Give its folder with --data, or check it with --server ${url}.` },
  ]
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1')
  return once(server, 'listening').then(
    () => once(server.close(), 'close').then(() => true),
    () => false,
  )
}
