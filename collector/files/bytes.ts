import { getHeapStatistics } from 'node:v8'
import { MalformedError } from '../otlp/values.ts'

export type Chunks = AsyncIterable<Buffer>

/**
 * A file can be of any size, but each request or document in it is read whole, which takes several times its size.
 * Counted after decompression.
 */
export const MAX_DOCUMENT_BYTES: number =
  Math.min(256, Math.floor(getHeapStatistics().heap_size_limit / 2 ** 20 / 8)) * 2 ** 20

export function tooLarge(what: string): MalformedError {
  return new MalformedError(
    `${what} is over ${MAX_DOCUMENT_BYTES / 2 ** 20} MiB. Write it as several requests, such as one on each line`,
  )
}

export interface ByteReader {
  /** The next bytes, which stay unread. Fewer only at the end. */
  peek(count: number): Promise<Buffer>
  take(count: number): Promise<Buffer>
  rest(): Chunks
}

export function byteReader(chunks: Chunks): ByteReader {
  const source = chunks[Symbol.asyncIterator]()
  let held: Buffer = Buffer.alloc(0)

  async function peek(count: number): Promise<Buffer> {
    const parts = [held]
    for (let size = held.length; size < count; ) {
      const { done, value } = await source.next()
      if (done) break
      parts.push(value)
      size += value.length
    }
    if (parts.length > 1) held = Buffer.concat(parts)
    return held.subarray(0, count)
  }

  return {
    peek,
    async take(count) {
      const taken = await peek(count)
      held = held.subarray(taken.length)
      return taken
    },
    async *rest() {
      yield held
      yield* { [Symbol.asyncIterator]: () => source }
    },
  }
}

export async function readWhole(chunks: Chunks, what: string): Promise<Buffer> {
  const parts: Buffer[] = []
  let size = 0
  for await (const chunk of chunks) {
    size += chunk.length
    if (size > MAX_DOCUMENT_BYTES) throw tooLarge(what)
    parts.push(chunk)
  }
  return Buffer.concat(parts)
}
