import type { UseQueryResult } from '@tanstack/react-query'
import type { ProjectSummary } from '../../api/types.ts'
import { LIVE_MS, useApi } from './hooks.ts'

export function useProjects(): UseQueryResult<ProjectSummary[]> {
  return useApi('GET /api/projects', {}, { refetchInterval: LIVE_MS })
}
