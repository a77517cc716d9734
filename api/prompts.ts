import type { PROMPT_ENDPOINTS } from './contract/prompts.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function promptHandlers(_services: Services): Handlers<typeof PROMPT_ENDPOINTS> {
  return {}
}
