import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pino } from 'pino'
import { vi } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { startServer } from '../../cli/server.ts'
import { checkAnswer } from './contract.ts'
import { storeFor } from './store.ts'

export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), 'tracehound-'))
  return { path, remove: () => rmSync(path, { recursive: true, force: true }) }
}

/** Talks to a server as a user's program would. */
export function clientOf(url: string, user = '') {
  const request = async (method, path, body?) => {
    const headers = { 'content-type': 'application/json', 'x-tracehound-user': encodeURIComponent(user) }
    const init = { method, headers, body: body && JSON.stringify(body) }
    const response = await fetch(url + path, init)
    const answer = await response.json()
    if (response.ok) checkAnswer(method, path, answer)
    return { status: response.status, body: answer }
  }
  const get = async (path) => (await request('GET', path)).body
  const post = (body, headers = {}, path = '/v1/traces') =>
    fetch(url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    })
  const settle = () =>
    vi.waitUntil(async () => (await get('/api/health')).pendingTurns === 0, { timeout: 50_000, interval: 25 })

  return {
    url,
    request,
    get,
    post,
    settle,
    /** Posts a request, and waits until it has been scanned. */
    async send(body, headers = {}, path = undefined) {
      const response = await post(body, headers, path)
      if (response.status !== 200) throw new Error(`${response.status}: ${await response.text()}`)
      await settle()
    },
    /** The rows of a query, as objects. */
    async sql(sql) {
      const { status, body } = await request('POST', '/api/sql', { sql })
      if (status !== 200) throw new Error(`${body.error}\n${body.hint}`)
      return body.rows.map((row) => Object.fromEntries(body.columns.map((column, index) => [column, row[index]])))
    },
  }
}

/** The real server, in this process, on free loopback ports. Anything that it logs as an error fails `close`. */
export async function startTestServer({ config = {}, env = {}, data = undefined as string | undefined } = {}) {
  const folder = data ? undefined : scratchFolder()
  const errors: string[] = []
  const log = pino({ level: 'error' }, { write: (line) => errors.push(line) })
  const server = await startServer({
    host: '127.0.0.1',
    port: 0,
    grpcPort: 0,
    data: data ?? folder.path,
    store: storeFor(data ?? folder.path),
    config: parseConfig(config),
    log,
    env,
  })
  return {
    ...clientOf(server.url),
    grpcUrl: server.grpcUrl,
    data: data ?? folder.path,
    errors,
    evals: server.evals,
    configure: (changed, ruleFiles = []) => server.configure(parseConfig(changed, ruleFiles)),
    async close() {
      await server.close()
      folder?.remove()
      if (errors.length > 0) throw new Error(`The server logged errors:\n${errors.join('')}`)
    },
  }
}

export type TestServer = Awaited<ReturnType<typeof startTestServer>>
