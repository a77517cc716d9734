import type { Answer, ApiError, RequestOf, Route } from '../../api/types.ts'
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

/** Calls a route of the contract, which gives the types of what is sent and what comes back. */
export function callApi<Of extends Route>(route: Of, given: RequestOf<Of>, signal?: AbortSignal): Promise<Answer<Of>> {
  const { params, query = {}, body } = given as { params?: Record<string, string>; query?: object; body?: object }
  const [method, pattern] = route.split(' ') as [string, string]
  const path = pattern.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params?.[name] ?? ''))
  const content = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
  return request(path + stringifySearch({ ...query }), { method, signal, ...content })
}

export async function request<Body>(url: string, init: RequestInit): Promise<Body> {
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

/** No answer came, or only a proxy's. */
export function isUnreachable(error: Error | null): boolean {
  return error instanceof RequestFailure && [null, 502, 504].includes(error.status)
}

export function isWorthRetrying(error: Error): boolean {
  return error instanceof RequestFailure && (error.status === null || error.status >= 500)
}
