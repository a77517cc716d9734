// The second process. It encodes the traffic, says that it is ready, and sends it when it is told to.
import { once } from 'node:events'
import { Agent, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { encodeBatches } from './batches.ts'
import { BATCH_SPANS, type Kind } from './traffic.ts'

export interface Order extends Kind {
  /** The whole address of an OTLP/HTTP endpoint for traces. */
  url: string
  headers?: Record<string, string>
  spans: number
  /** Without it, as fast as the server takes them. */
  spansPerSecond?: number
  /** Traffic with another number has other ids. */
  round?: number
  endMs?: number
}

export type Ready = { spans: number; bytes: number; parseSeconds: number }
export type Sent = { refused: number }

const AT_ONCE = 4
const RETRIED = [429, 502, 503, 504]
const RETRY_MS = 200

const order: Order = JSON.parse(process.argv[2] ?? '')
const batches = encodeBatches(order, order.spans, order.round ?? 0, order.endMs ?? Date.now())
const agent = new Agent({ keepAlive: true })
const sent: Sent = { refused: 0 }

async function post(body: Buffer): Promise<void> {
  const headers = { 'content-type': 'application/x-protobuf', ...order.headers }
  const [response] = await once(request(order.url, { method: 'POST', agent, headers }).end(body), 'response')
  const reply = Buffer.concat(await response.toArray())
  if (response.statusCode < 300) return
  if (!RETRIED.includes(response.statusCode)) throw new Error(`${order.url} answered ${response.statusCode}: ${reply}`)
  sent.refused++
  await sleep(RETRY_MS)
  return post(body)
}

const { spans, bytes, parseSeconds } = batches
process.send?.({ spans, bytes, parseSeconds } satisfies Ready)
await once(process, 'message')
const began = performance.now()
let next = 0
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    for (let index = next++; index < batches.count; index = next++) {
      if (order.spansPerSecond)
        await sleep(Math.max(0, began + (index * BATCH_SPANS * 1000) / order.spansPerSecond - performance.now()))
      await post(batches.at(index))
    }
  }),
)
process.send?.(sent, () => process.exit())
