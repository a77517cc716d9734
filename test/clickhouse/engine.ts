import { fork, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

const HOME = fileURLToPath(new URL('../../.cache/chdb', import.meta.url))
export const CHDB = join(HOME, 'node_modules', 'chdb')
/** It has ClickHouse 26.7. */
const VERSION = '3.4.0'

/** It takes 570 MB, so only those who run these tests get it. */
function install(): void {
  const stamp = join(HOME, `installed-${VERSION}`)
  if (existsSync(stamp)) return
  console.log(`Installing ClickHouse's embedded engine in ${HOME}`)
  mkdirSync(HOME, { recursive: true })
  writeFileSync(join(HOME, 'package.json'), '{ "private": true }')
  const args = ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', HOME, `chdb@${VERSION}`]
  if (spawnSync('npm', args, { stdio: 'inherit' }).status !== 0)
    throw new Error('chdb could not be installed, for the reason above. Or set CLICKHOUSE_URL to a server.')
  writeFileSync(stamp, '')
}

export interface Engine {
  /** As --store takes it, without a database. */
  url: string
  pid?: number | undefined
  stop(): Promise<void>
}

export async function startEmbedded(folder: string, args: string[] = []): Promise<Engine> {
  install()
  const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href
  const child = fork(fileURLToPath(new URL('./front.ts', import.meta.url)), [folder, ...args], {
    execArgv: ['--import', tsx],
    // Each statement takes one of these threads for as long as it runs.
    env: { UV_THREADPOOL_SIZE: '32' },
  })
  const ended = once(child, 'exit')
  const [port] = await Promise.race([
    once(child, 'message'),
    ended.then(() => Promise.reject(new Error('The embedded engine did not start.'))),
  ])
  return {
    url: `clickhouse://127.0.0.1:${port}?reader=none`,
    pid: child.pid,
    async stop() {
      child.disconnect()
      await ended
    },
  }
}

/** The server at CLICKHOUSE_URL, in which databases are made and dropped, or else the embedded engine. */
export async function startEngine(): Promise<Engine> {
  const given = process.env.CLICKHOUSE_URL
  if (given) return { url: given.replace(/^http/, 'clickhouse'), stop: async () => undefined }
  const folder = mkdtempSync(join(tmpdir(), 'tracehound-clickhouse-'))
  const engine = await startEmbedded(folder)
  return { ...engine, stop: () => engine.stop().then(() => rmSync(folder, { recursive: true, force: true })) }
}

export function inDatabase(url: string, database: string): string {
  const address = new URL(url)
  address.pathname = `/${database}`
  return address.href
}
