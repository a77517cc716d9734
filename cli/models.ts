import { z } from 'zod'
import type { Models } from '../agent/providers/models.ts'

export type Environment = Record<string, string | undefined>

/** The `models` section of the config file. */
export const modelsSchema = z.strictObject({}).prefault({})

export function createModels(_env: Environment, _config: () => z.output<typeof modelsSchema>): Models {
  const models = { chat: null, filter: null, memory: null, investigator: null, judge: null }
  return { providerFor: () => null, status: () => ({ models, problem: null }) }
}
