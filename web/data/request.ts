import type { ApiError } from '../../api/types.ts'
import { stringifySearch } from '../search.ts'

export class RequestFailure extends Error {
  /** Null when no answer came. */
  readonly status: number | null
  readonly hint: string

  constructor(status: number | null, { error, hint }: ApiError) {
    super(error)
    this.status = status
    this.hint = hint
  }
}

export function getJson<Body>(path: string[], query: Record<string, unknown> = {}): Promise<Body> {
  return request(urlOf(path) + stringifySearch(query))
}

export function sendJson<Body>(method: 'POST' | 'PUT' | 'DELETE', path: string[], body: object = {}): Promise<Body> {
  return request(urlOf(path), { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) })
}

function urlOf(path: string[]): string {
  return `/api/${path.map(encodeURIComponent).join('/')}`
}

async function request<Body>(url: string, init?: RequestInit): Promise<Body> {
  const response = await fetch(url, init).catch(() => {
    throw new RequestFailure(null, { error: 'cannot reach the server', hint: 'Check that Tracehound is running.' })
  })
  if (response.ok) return response.json()
  // A proxy in front of the server answers in its own words.
  const body: Partial<ApiError> | null = await response.json().catch(() => null)
  throw new RequestFailure(response.status, {
    error: body?.error ?? `the server answered ${response.status}`,
    hint: body?.hint ?? '',
  })
}

export function isWorthRetrying(error: Error): boolean {
  return error instanceof RequestFailure && (error.status === null || error.status >= 500)
}
