import { decodeJson, isObject } from '../../store/json.ts'
import { ServerError } from './adapter.ts'

/** The connection of one attempt. */
export interface Line {
  fetch: typeof fetch
  /** Why it failed, if it knows: the SDKs wrap some causes, and swallow others. */
  failure(): unknown
  close(): void
}

export class Silence extends Error {}
export class NotAStream extends Error {}

const STATUS_OF: [RegExp, number][] = [
  [/rate_limit|quota/, 429],
  [/authentication|api_key/, 401],
  [/permission/, 403],
  [/not_found/, 404],
  [/invalid|context|policy|billing/, 400],
]

/** Reads an error in the shapes of Anthropic, OpenAI, Ollama, vLLM and llama.cpp. */
export function serverErrorOf(body: unknown, status?: number, retryAfterMs?: number): ServerError {
  const error = isObject(body) && body.error ? body.error : body
  if (!isObject(error)) return new ServerError(String(error ?? ''), status ?? 500, '', retryAfterMs)
  const said = error.message ?? error.detail ?? error
  const codes = [error.type, error.code, isObject(error.details) && error.details.error_code].filter(Boolean).join(' ')
  const inStream = Number(/\b[45]\d\d\b/.exec(codes)?.[0] ?? STATUS_OF.find(([code]) => code.test(codes))?.[1] ?? 500)
  const message = typeof said === 'string' ? said : JSON.stringify(said)
  return new ServerError(message, status ?? inStream, codes, retryAfterMs)
}

function retryAfterOf(headers: Headers): number | undefined {
  const given = headers.get('retry-after') ?? ''
  const readings = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    given ? Number(given) * 1000 : Number.NaN,
    Math.max(0, Date.parse(given) - Date.now()),
  ]
  return readings.find((ms) => ms >= 0)
}

/**
 * Sends `headers` in place of the SDK's own, to which both SDKs add from the process's environment with no way to
 * turn that off. Follows no redirect, since that could take a key to another host.
 */
export function openLine(headers: Record<string, string>, cancelled: AbortSignal, silenceMs: number): Line {
  const connection = new AbortController()
  let failure: unknown
  const close = (): void => {
    clearTimeout(watchdog)
    cancelled.removeEventListener('abort', close)
    connection.abort()
  }
  const watchdog = setTimeout(() => {
    failure = new Silence()
    close()
  }, silenceMs)
  cancelled.addEventListener('abort', close)

  async function send(url: string | URL | Request, init?: RequestInit): Promise<Response> {
    const response = await fetch(url, {
      method: 'POST',
      body: init?.body ?? null,
      headers: { 'content-type': 'application/json', 'user-agent': 'tracehound', ...headers },
      redirect: 'manual',
      signal: connection.signal,
    })
    if (!response.ok) {
      const text = await response.text()
      throw serverErrorOf(decodeJson(text) ?? text, response.status, retryAfterOf(response.headers))
    }
    if (!response.body || /html|application\/json/.test(response.headers.get('content-type') ?? '')) {
      const body = decodeJson(await response.text())
      throw isObject(body) && body.error ? serverErrorOf(body, 400) : new NotAStream()
    }
    // Any byte is a sign of life, also of the pings that the SDKs do not pass on.
    const watched = new TransformStream({
      transform(chunk, stream) {
        watchdog.refresh()
        stream.enqueue(chunk)
      },
    })
    return new Response(response.body.pipeThrough(watched), response)
  }

  return {
    fetch: (url, init) =>
      send(url, init).catch((error) => {
        failure ??= error
        throw error
      }),
    failure: () => failure,
    close,
  }
}
