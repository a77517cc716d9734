import type { IssueList } from '../api/types.ts'
import { type Client, callApi } from './client.ts'
import { UsageError } from './errors.ts'

const SHORT_ID_LENGTH = 8

export function shortId(issueId: string): string {
  return issueId.slice(0, SHORT_ID_LENGTH)
}

/** The start of an id is enough, as in git. */
export async function completeId(client: Client, given: string): Promise<string> {
  const start = given.trim()
  if (!start) throw new UsageError('The id of the issue is empty. "tracehound issues" lists the ids.')
  const query = new URLSearchParams({ state: 'all', ids: start, limit: '2' })
  const { issues } = await callApi<IssueList>(client, `/api/issues?${query}`)
  const [only, ...others] = issues.filter(({ issueId }) => issueId.startsWith(start.toLowerCase()))
  if (only && others.length === 0) return only.issueId
  throw new UsageError(
    `${only ? 'Several issues have' : 'No issue has'} an id that starts with "${start}". "tracehound issues --state all" lists them.`,
  )
}
