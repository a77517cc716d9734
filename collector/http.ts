import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { type Intake, MAX_REQUEST_BYTES, PROJECT_HEADER, type Submission } from './intake.ts'
import type { Encoding } from './otlp/decode.ts'
import { type AnySignal, encodeRefusal, encodeSuccess, MEDIA_TYPES, Refusal } from './otlp/reply.ts'

/** Where exporters post. Langfuse's SDKs add their own path to the address that they are given. */
export const OTLP_PATHS: Record<string, AnySignal> = {
  '/v1/traces': 'traces',
  '/v1/logs': 'logs',
  '/v1/metrics': 'metrics',
  '/api/public/otel/v1/traces': 'traces',
}

/** OTLP over HTTP. */
export async function receiveOverHttp(
  request: Request,
  intake: Intake,
  overrides: Pick<Submission, 'signal' | 'project' | 'imported'> = { signal: 'traces' },
): Promise<Response> {
  const mediaType = request.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase() ?? ''
  const encoding = (Object.keys(MEDIA_TYPES) as Encoding[]).find((known) => MEDIA_TYPES[known] === mediaType)
  // With no known encoding to answer in, JSON is the one that a person can read.
  const replyEncoding = encoding ?? 'json'
  const headers = new Headers({ 'content-type': MEDIA_TYPES[replyEncoding] })
  try {
    if (request.method !== 'POST') throw new Refusal(405, `Send ${overrides.signal} with POST.`)
    if (!encoding) {
      throw new Refusal(415, `Content-Type is "${mediaType}". Send ${Object.values(MEDIA_TYPES).join(' or ')}.`)
    }
    intake.admit()
    const body = await readBody(request)
    const project = overrides.project ?? request.headers.get(PROJECT_HEADER) ?? undefined
    const rejections = await intake.submit({ ...overrides, body, encoding, project })
    return new Response(encodeSuccess(overrides.signal, rejections, encoding), { headers })
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    if (!(await discardRest(request))) headers.set('connection', 'close')
    if (error.status === 503) headers.set('retry-after', '1')
    if (error.status === 405) headers.set('allow', 'POST')
    return new Response(encodeRefusal(error, replyEncoding), { status: error.status, headers })
  }
}

function tooLarge(): Refusal {
  return new Refusal(
    413,
    `The request is over ${MAX_REQUEST_BYTES / 2 ** 20} MiB, counted after decompression. Send smaller batches: lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.`,
  )
}

async function readBody(request: Request): Promise<Uint8Array> {
  const compression = request.headers.get('content-encoding')?.trim().toLowerCase() || 'identity'
  if (compression !== 'identity' && compression !== 'gzip') {
    throw new Refusal(415, `Content-Encoding is "${compression}". Send gzip, or no compression.`)
  }
  if (Number(request.headers.get('content-length')) > MAX_REQUEST_BYTES) throw tooLarge()

  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length
    if (size > MAX_REQUEST_BYTES) throw tooLarge()
    chunks.push(chunk)
  }
  const body = Buffer.concat(chunks)
  if (compression === 'identity') return body
  try {
    return await promisify(gunzip)(body, { maxOutputLength: MAX_REQUEST_BYTES, chunkSize: 256 * 1024 })
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge()
    throw new Refusal(400, `Content-Encoding is gzip, but the body is not valid gzip (${(error as Error).message}).`)
  }
}

const DISCARD_MS = 1000

/**
 * An exporter that is cut off while it sends never reads the refusal, and tries again. So it gets a moment to finish.
 * False if it has not.
 */
async function discardRest({ body }: Request): Promise<boolean> {
  const signal = AbortSignal.timeout(DISCARD_MS)
  const discarded = body?.pipeTo(new WritableStream(), { signal, preventCancel: true })
  return (await discarded?.catch(() => false)) !== false
}
