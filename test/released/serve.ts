import { setTimeout as sleep } from 'node:timers/promises'
import { pino } from 'pino'
import { parseConfig } from '../../cli/config.ts'
import { startServer } from '../../cli/server.ts'

export async function until(what: string, look) {
  const deadline = performance.now() + 40_000
  while (performance.now() < deadline) {
    const seen = await look()
    if (seen) return seen
    await sleep(25)
  }
  throw new Error(`Gave up waiting for ${what}`)
}

/** Any answer but 200 throws. */
export function clientWith(url: string, headers = {}) {
  async function send(method: string, path: string, body?) {
    const init = { method, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) }
    const response = await fetch(url + path, init)
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`)
    return response.json()
  }
  const get = (path: string) => send('GET', path)
  const post = (path: string, body = {}) => send('POST', path, body)
  const settle = () => until('the scan', async () => (await get('/api/health')).pendingTurns === 0)
  return {
    get,
    post,
    settle,
    put: (path: string, body = {}) => send('PUT', path, body),
    remove: (path: string) => send('DELETE', path),
    ingest: (body) => post(body.resourceLogs ? '/v1/logs' : '/v1/traces', body).then(settle),
    /** A task, a run, a replay or an experiment, once it no longer runs. */
    ended: (path: string) => until(path, () => get(path).then((one) => one.state !== 'running' && one)),
    async sql(sql: string) {
      const { columns, rows, truncated } = await post('/api/sql', { sql })
      if (truncated) throw new Error(`The answer was cut short: ${sql}`)
      return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])))
    },
  }
}

export const bearer = (key: string) => ({ authorization: `Bearer ${key}` })

/** The real server, on free loopback ports. Unlike `startTestServer`, it runs outside vitest too. */
export async function serve(data: string, env, config = {}) {
  const errors: string[] = []
  const log = pino({ level: 'error' }, { write: (line) => errors.push(line) })
  const ports = { host: '127.0.0.1', port: 0, grpcPort: 0 }
  const server = await startServer({ ...ports, data, config: parseConfig(config), log, env })
  return {
    url: server.url,
    async close() {
      await server.close()
      if (errors.length > 0) throw new Error(`The server logged errors:\n${errors.join('')}`)
    },
  }
}
