import { useApi } from '../../data/hooks.ts'

/** The values of `rule` that are a model's kinds of failure, and have no page. Undefined until they are known. */
export function useModelKinds(columns: string[]): string[] | undefined {
  const enabled = columns.some((name) => name.toLowerCase() === 'rule')
  const { data } = useApi('GET /api/session-values', { query: { key: 'rule', limit: 200 } }, { enabled })
  return data?.values.filter(({ byModel }) => byModel).map(({ value }) => value)
}
