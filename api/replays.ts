import type { REPLAY_ENDPOINTS } from './contract/replays.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function replayHandlers(_services: Services): Handlers<typeof REPLAY_ENDPOINTS> {
  return {}
}
