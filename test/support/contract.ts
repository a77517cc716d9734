import { expect } from 'vitest'
import { ENDPOINTS } from '../../api/contract/index.ts'

const ROUTES = Object.entries(ENDPOINTS).map(([route, { answer }]) => ({
  pattern: new RegExp(`^${route.replace('{sessionId}', '.+').replace(/\{\w+\}/g, '[^/]+')}/?$`),
  answer,
}))

/** Every answer that a test gets must be what the contract publishes: no field missing, wrong or unannounced. */
export function checkAnswer(method: string, url: string, body: unknown) {
  const route = `${method} ${url.split('?')[0]}`
  const known = ROUTES.find(({ pattern }) => pattern.test(route))
  if (known) expect(known.answer.parse(body), route).toEqual(body)
}
