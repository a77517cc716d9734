import type { EVALUATOR_ENDPOINTS } from './contract/evaluators.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function evaluatorHandlers(_services: Services): Handlers<typeof EVALUATOR_ENDPOINTS> {
  return {}
}
