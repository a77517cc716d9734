import type { DATASET_ENDPOINTS } from './contract/datasets.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function datasetHandlers(_services: Services): Handlers<typeof DATASET_ENDPOINTS> {
  return {}
}
