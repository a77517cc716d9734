import type { DEMO_ENDPOINTS } from './contract/demo.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function demoHandlers(_: Services): Handlers<typeof DEMO_ENDPOINTS> {
  return {}
}
