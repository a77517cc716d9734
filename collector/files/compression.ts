import { pipeline } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { Decompress } from 'fzstd'
import { MalformedError } from '../otlp/values.ts'
import { byteReader, type Chunks } from './bytes.ts'

/** The second form is a frame to be skipped, with which parallel compressors begin. */
export const isZstd = (head: Buffer): boolean => /^(28b52ffd|5.2a4d18)$/.test(head.toString('hex', 0, 4))

/** Bytes that are neither gzip nor zstd pass unchanged. */
export async function* decompressed(chunks: Chunks): Chunks {
  const reader = byteReader(chunks)
  const head = await reader.peek(4)
  if (head[0] === 0x1f && head[1] === 0x8b) yield* gunzip(reader.rest())
  else yield* isZstd(head) ? unzstd(reader.rest()) : reader.rest()
}

async function* gunzip(chunks: Chunks): Chunks {
  try {
    // Whatever fails in the pipeline also fails its last stream.
    yield* pipeline(chunks, createGunzip({ chunkSize: 256 * 1024 }), () => undefined)
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    throw code?.startsWith('Z_') ? new MalformedError(`damaged gzip (${message})`) : error
  }
}

/** The decoder has no back-pressure, and this much can stand for 32 MiB. */
const ZSTD_STEP = 1024

export async function* unzstd(chunks: Chunks | Buffer[]): Chunks {
  const blocks: Buffer[] = []
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block)))
  function* push(bytes: Buffer, isLast: boolean): Generator<Buffer> {
    try {
      decoder.push(bytes, isLast)
    } catch (error) {
      throw new MalformedError(`damaged zstd (${(error as Error).message})`)
    }
    yield* blocks.splice(0)
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += ZSTD_STEP) {
      for (const block of push(chunk.subarray(at, at + ZSTD_STEP), false)) yield block
    }
  }
  yield* push(Buffer.alloc(0), true)
}
