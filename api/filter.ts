import type { FILTER_ENDPOINTS } from './contract/filter.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function filterHandlers(_: Services): Handlers<typeof FILTER_ENDPOINTS> {
  return {}
}
