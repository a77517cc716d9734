import { keepPreviousData, type UseQueryResult, useMutation, useQueryClient } from '@tanstack/react-query'
import type { Answer, BodyOf, Case } from '../../api/types.ts'
import { stringifySearch } from '../search.ts'
import { type Action, LIVE_MS, SETTLED_MS, useApi, useChange } from './hooks.ts'
import { callApi, request } from './request.ts'

export type Dataset = Answer<'POST /api/datasets'>
export type DatasetDetail = Answer<'GET /api/datasets/{name}'>
export type CasePage = Answer<'GET /api/datasets/{name}/cases'>
export type CaseSummary = CasePage['cases'][number]
export type Version = Answer<'GET /api/datasets/{name}/versions'>['versions'][number]
export type Differences = Answer<'GET /api/datasets/{name}/changes'>
export type Changed = Answer<'POST /api/datasets/{name}/restore'>
export type Source = BodyOf<'POST /api/datasets/{name}/cases'>
export type Added = Answer<'POST /api/datasets/{name}/cases'> & { name: string }
export type ImportMode = 'merge' | 'replace'

export const CASES_PER_PAGE = 50

/** The latest changed first. */
export function useDatasetList(): UseQueryResult<Answer<'GET /api/datasets'>> {
  return useApi('GET /api/datasets', {}, { refetchInterval: SETTLED_MS })
}

/** Only this is polled. What is read of its cases names a version, and so follows it. */
export function useDataset(name: string): UseQueryResult<DatasetDetail> {
  return useApi(
    'GET /api/datasets/{name}',
    { params: { name } },
    { refetchInterval: ({ state }) => Boolean(state.data) && LIVE_MS },
  )
}

export function useCases(name: string, version: number, q: string | undefined, page: number): UseQueryResult<CasePage> {
  const query = { version, q, limit: CASES_PER_PAGE, offset: (page - 1) * CASES_PER_PAGE }
  return useApi('GET /api/datasets/{name}/cases', { params: { name }, query }, { placeholderData: keepPreviousData })
}

export function useCase(
  name: string,
  caseId: string,
  version: number,
): UseQueryResult<Answer<'GET /api/datasets/{name}/cases/{caseId}'>> {
  return useApi(
    'GET /api/datasets/{name}/cases/{caseId}',
    { params: { name, caseId }, query: { version } },
    { placeholderData: keepPreviousData },
  )
}

/** Its first case, from which a form can tell what kind of agent the dataset is for. */
export function useSampleCase(dataset: Dataset | undefined): Case | undefined {
  const { name = '', version, cases = 0 } = dataset ?? {}
  const page = useApi(
    'GET /api/datasets/{name}/cases',
    { params: { name }, query: { version, limit: 1 } },
    { enabled: cases > 0 },
  )
  const caseId = page.data?.cases[0]?.id ?? ''
  return useApi(
    'GET /api/datasets/{name}/cases/{caseId}',
    { params: { name, caseId }, query: { version } },
    { enabled: caseId !== '' },
  ).data?.case
}

export function useVersions(name: string): UseQueryResult<{ versions: Version[] }> {
  return useApi('GET /api/datasets/{name}/versions', { params: { name } }, { refetchInterval: LIVE_MS })
}

export function useDifferences(name: string, version: number, limit: number): UseQueryResult<Differences> {
  return useApi(
    'GET /api/datasets/{name}/changes',
    { params: { name }, query: { version, limit } },
    { placeholderData: keepPreviousData },
  )
}

export function exportPath(name: string, version: number): string {
  return `/api/datasets/${encodeURIComponent(name)}/export?version=${version}`
}

/** Like `useChange`, for a change whose answer is shown. */
function useAnswered<Input, Output>(send: (input: Input) => Promise<Output>): Action<Input, Output> {
  const client = useQueryClient()
  return useMutation({ mutationFn: send, onSuccess: () => client.invalidateQueries() })
}

export function useAddCases(source: Source): Action<string, Added> {
  return useAnswered(async (name) => ({
    name,
    ...(await callApi('POST /api/datasets/{name}/cases', { params: { name }, body: source })),
  }))
}

export function useImport(name: string): Action<{ file: File; mode: ImportMode }, Changed> {
  return useAnswered(async ({ file, mode }) => {
    const query = stringifySearch({ mode, note: `Imported ${file.name}` })
    // The browser refuses to read a file that was saved again after it was chosen.
    const body = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} has changed, or cannot be read. Choose it again.`)
    })
    return request<Changed>(`/api/datasets/${encodeURIComponent(name)}/import${query}`, { method: 'POST', body })
  })
}

export function useRestore(name: string, onRestored?: () => unknown): Action<number> {
  return useChange((version) =>
    callApi('POST /api/datasets/{name}/restore', { params: { name }, body: { version } }).then(onRestored),
  )
}

export function useRemoveCases(name: string, onRemoved: () => unknown): Action<string[]> {
  return useChange((ids) =>
    callApi('POST /api/datasets/{name}/remove', { params: { name }, body: { ids } }).then(onRemoved),
  )
}

/** It takes the cap to collect up to, or null to stop. */
export function useCollect(name: string, issueId: string): Action<{ max?: number } | null> {
  const params = { name, issueId }
  return useChange((body) =>
    body
      ? callApi('PUT /api/datasets/{name}/collecting/{issueId}', { params, body })
      : callApi('DELETE /api/datasets/{name}/collecting/{issueId}', { params }),
  )
}
