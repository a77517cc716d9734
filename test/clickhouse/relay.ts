import { once } from 'node:events'
import { createServer, request as forward } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { parseAddress } from '../../store/clickhouse/address.ts'

/**
 * Stands between Tracehound and ClickHouse. `relay.onRequest` gets each statement's start, and may wait, or answer
 * 'drop' to break the connection before ClickHouse has seen it, or 'lose' to break it afterwards.
 */
export async function startRelay(store: string) {
  const relay = { store: '', onRequest: (_statement: string): unknown => undefined }
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined)
    const statement =
      new URL(request.url, 'http://localhost').searchParams.get('query') ?? String(body?.subarray(0, 500))
    const fate = body ? await relay.onRequest(statement) : 'drop'
    if (fate === 'drop') return response.destroy()
    const { 'transfer-encoding': _, ...headers } = request.headers
    forward(parseAddress(store).url + request.url, { method: request.method, headers }, (answer) => {
      if (fate === 'lose') answer.resume().on('end', () => response.destroy())
      else answer.pipe(response.writeHead(answer.statusCode, answer.headers))
    })
      .on('error', () => response.destroy())
      .end(body)
  })
  server.keepAliveTimeout = 30_000
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const address = new URL(store)
  address.host = `127.0.0.1:${server.address().port}`
  relay.store = address.href
  return relay
}
