import { agentTurn, call, say, times } from './traces.ts'

/** A turn that tool-loop flags. All of one project are one issue. */
export const loopTurn = (trace: number, options = {}) =>
  agentTurn([...times(7, () => call('search', { query: 'boots' }, [])), say('None.')], {
    trace,
    start: trace * 10_000,
    question: `Do you have boots in size ${trace}?`,
    ...options,
  })

export const linesOf = (...cases: object[]) => cases.map((one) => `${JSON.stringify(one)}\n`).join('')

/** One dataset, through the API. */
export function datasetAt(server, name: string) {
  const path = `/api/datasets/${name}`
  const send = async (method, route, body?) => (await server.request(method, path + route, body)).body
  const exported = async (query = '') => (await fetch(`${server.url}${path}/export${query}`)).text()
  return {
    send,
    exported,
    add: (source) => send('POST', '/cases', source),
    head: async () => (await send('GET', '')).dataset,
    cases: async (query = '') => (await exported(query)).split('\n').flatMap((line) => (line ? JSON.parse(line) : [])),
    async import(body, query = '') {
      const response = await fetch(`${server.url}${path}/import${query}`, { method: 'POST', body })
      return { status: response.status, ...(await response.json()) }
    },
  }
}

export async function issueOf(server, project: string, rule = 'tool-loop'): Promise<string> {
  const [issue] = await server.sql(`SELECT issue_id FROM issues WHERE project = '${project}' AND rule = '${rule}'`)
  return issue.issue_id
}
