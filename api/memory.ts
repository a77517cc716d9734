import { MAX_MEMORY } from '../agent/harness/memory.ts'
import type { MEMORY_ENDPOINTS } from './contract/memory.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'
import type { Answer } from './types.ts'

export function memoryHandlers({ memories }: Services): Handlers<typeof MEMORY_ENDPOINTS> {
  const memoryOf = async (user: string): Promise<Answer<'GET /api/memory'>> => ({
    text: await memories.read(user),
    instructions: await memories.instructions(user),
    defaultInstructions: memories.defaultInstructions(),
    maxLength: MAX_MEMORY,
  })

  return {
    'GET /api/memory': ({ user }) => memoryOf(user),
    async 'PUT /api/memory'({ user, body: { text, instructions } }) {
      if (text !== undefined) await memories.write(user, text)
      if (instructions !== undefined) await memories.setInstructions(user, instructions)
      return memoryOf(user)
    },
  }
}
