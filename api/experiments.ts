import type { EXPERIMENT_ENDPOINTS } from './contract/experiments.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function experimentHandlers(_services: Services): Handlers<typeof EXPERIMENT_ENDPOINTS> {
  return {}
}
