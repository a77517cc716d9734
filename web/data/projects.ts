import type { UseQueryResult } from '@tanstack/react-query'
import type { ProjectSummary } from '../../api/types.ts'
import { LIVE_MS, useApi } from './hooks.ts'

/** Where the assistant, the investigator and the judges send their own traces. */
export const OWN_PROJECT = 'tracehound'

export function useProjects(): UseQueryResult<ProjectSummary[]> {
  return useApi('GET /api/projects', {}, { refetchInterval: LIVE_MS })
}
