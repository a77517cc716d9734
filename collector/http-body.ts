import { createGunzip } from 'node:zlib'
import { type Intake, MAX_READ_MS, MAX_REQUEST_BYTES, type Share, tooSlow } from './intake.ts'
import { SMALLER_BATCHES } from './limits.ts'
import { OtlpRefusal } from './otlp/reply.ts'

/** Reads and inflates a body. Each piece counts towards the queue as it comes. Rejects with an `OtlpRefusal`. */
export async function readBody(request: Request, intake: Intake): Promise<Uint8Array> {
  const compression = request.headers.get('content-encoding')?.trim().toLowerCase() || 'identity'
  if (compression !== 'identity' && compression !== 'gzip') {
    throw new OtlpRefusal(415, `Content-Encoding is "${compression}". Send gzip, or no compression.`)
  }
  if (Number(request.headers.get('content-length')) > MAX_REQUEST_BYTES) throw tooLarge()

  const share = intake.admit()
  try {
    const body = await receive(request, share)
    return compression === 'gzip' ? await inflate(body, share) : body
  } finally {
    share.release()
  }
}

function tooLarge(): OtlpRefusal {
  const limit = `${MAX_REQUEST_BYTES / 2 ** 20} MiB`
  return new OtlpRefusal(413, `The request is over ${limit}, counted after decompression. ${SMALLER_BATCHES}`)
}

async function gather(pieces: AsyncIterable<Uint8Array>, share: Share): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of pieces) {
    size += chunk.length
    if (size > MAX_REQUEST_BYTES) throw tooLarge()
    share.grow(chunk.length)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

async function receive({ body }: Request, share: Share): Promise<Buffer> {
  if (!body) return Buffer.alloc(0)
  const reader = body.getReader()
  let isLate = false
  // Letting go of the stream fails the read that waits, and keeps the connection for the answer.
  const timer = setTimeout(() => {
    isLate = true
    reader.releaseLock()
  }, MAX_READ_MS)
  const next = (): Promise<IteratorResult<Uint8Array>> => reader.read() as Promise<IteratorResult<Uint8Array>>
  try {
    return await gather({ [Symbol.asyncIterator]: () => ({ next }) }, share)
  } catch (error) {
    if (error instanceof OtlpRefusal) throw error
    throw isLate ? tooSlow() : new OtlpRefusal(400, 'The connection ended before the body did. Send the request again.')
  } finally {
    clearTimeout(timer)
    reader.releaseLock()
  }
}

async function inflate(body: Buffer, share: Share): Promise<Buffer> {
  try {
    return await gather(createGunzip({ chunkSize: 256 * 1024 }).end(body), share)
  } catch (error) {
    if (error instanceof OtlpRefusal) throw error
    throw new OtlpRefusal(
      400,
      `Content-Encoding is gzip, but the body is not valid gzip (${(error as Error).message}).`,
    )
  }
}
