import type { DEMO_ENDPOINTS } from './contract/demo.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'
import type { Answer } from './types.ts'

export type DemoStatus = Answer<'GET /api/demo'>

/** Fills the server with the example agent's week. */
export interface Demo {
  status(): DemoStatus
  /** Returns at once. It does nothing when the demo is loaded or on its way. */
  load(): void
  stop(): Promise<void>
}

export function demoHandlers({ demo }: Services): Handlers<typeof DEMO_ENDPOINTS> {
  return {
    'GET /api/demo': async () => demo.status(),
    'PUT /api/demo': async () => {
      demo.load()
      return demo.status()
    },
  }
}
