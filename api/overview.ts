import type { OVERVIEW_ENDPOINTS } from './contract/overview.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function overviewHandlers(_: Services): Handlers<typeof OVERVIEW_ENDPOINTS> {
  return {}
}
