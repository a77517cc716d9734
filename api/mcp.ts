import { Hono } from 'hono'
import type { Services } from './services.ts'

export function mcpRoutes(_: Services, _version: string): Hono {
  return new Hono()
}
