import { readBody } from './http-body.ts'
import { type Intake, PROJECT_HEADER, type Submission } from './intake.ts'
import type { Encoding } from './otlp/decode.ts'
import { type AnySignal, encodeRefusal, encodeSuccess, MEDIA_TYPES, OtlpRefusal } from './otlp/reply.ts'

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
    if (request.method !== 'POST') throw new OtlpRefusal(405, `Send ${overrides.signal} with POST.`)
    if (!encoding) {
      throw new OtlpRefusal(415, `Content-Type is "${mediaType}". Send ${Object.values(MEDIA_TYPES).join(' or ')}.`)
    }
    const body = await readBody(request, intake)
    const project = overrides.project ?? request.headers.get(PROJECT_HEADER) ?? undefined
    const rejections = await intake.submit({ ...overrides, body, encoding, project })
    return new Response(encodeSuccess(overrides.signal, rejections, encoding), { headers })
  } catch (error) {
    if (!(error instanceof OtlpRefusal)) throw error
    intake.noteRefusal(error)
    if (!(await discardRest(request))) headers.set('connection', 'close')
    if (error.status === 503) headers.set('retry-after', '1')
    if (error.status === 405) headers.set('allow', 'POST')
    return new Response(encodeRefusal(error, replyEncoding), { status: error.status, headers })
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
