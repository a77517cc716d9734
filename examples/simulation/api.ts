import type { Answer, ApiError, Route } from '../../api/types.ts'
import { keyHeaders } from '../shop-agent/key.ts'

export type Api = <Key extends Route>(
  route: Key,
  params?: Record<string, string>,
  body?: object,
) => Promise<Answer<Key>>

export function apiAt(server: string): Api {
  return async <Key extends Route>(route: Key, params: Record<string, string> = {}, body?: object) => {
    const [method, path] = route.replace(/\{(\w+)\}/g, (_, name: string) => params[name] ?? '').split(' ')
    const headers = { 'content-type': 'application/json', ...keyHeaders() }
    const response = await fetch(server + path, { method, headers, body: body && JSON.stringify(body) })
    const answer = await response.json()
    if (!response.ok) throw new Error((answer as ApiError).error)
    return answer as Answer<Key>
  }
}
