import { withEstimates } from '../agent/investigator/estimates.ts'
import { remedyFor } from '../collector/conventions/index.ts'
import { describeCoverage } from '../rules/coverage.ts'
import type { Estimate } from '../rules/issues/estimate.ts'
import { reportOn } from '../rules/issues/report.ts'
import { withSparklines } from '../rules/issues/trend.ts'
import { latestActivity } from '../store/extent.ts'
import { ISSUE_STATES, type Issue, type IssueState } from '../store/issues.ts'
import type { ISSUE_ENDPOINTS } from './contract/issues.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import type { Services } from './services.ts'

export function issueHandlers({
  telemetry: { issues, history, overview, investigations },
  rulebook,
  investigator,
}: Services): Handlers<typeof ISSUE_ENDPOINTS> {
  const estimated = <Item extends Issue>(some: Item[]): Promise<(Item & { estimate: Estimate | null })[]> =>
    withEstimates(some, investigations, investigator.watches)
  const find = async (id: string): Promise<Issue & { estimate: Estimate | null }> =>
    found((await estimated(await issues.list({ issueIds: [id.toLowerCase()] })))[0], 'issue')
  return {
    async 'GET /api/issues'({ query: { project, state, ids, limit, offset, timeZone } }) {
      const all = await issues.list({ project })
      const counts = Object.fromEntries(
        ISSUE_STATES.map((name) => [name, all.filter((issue) => issue.state === name).length]),
      )
      const wanted = all.filter(
        (issue) => state.includes(issue.state) && (ids?.some((id) => issue.issueId.startsWith(id)) ?? true),
      )
      const timeline = await latestActivity((period) => overview.extent({ project, ...period }), Date.now(), timeZone)
      return {
        issues: await estimated(await withSparklines(wanted.slice(offset, offset + limit), issues, project, timeline)),
        total: wanted.length,
        timeline: { from: timeline.from, to: timeline.to, per: timeline.per },
        counts: counts as Record<IssueState, number>,
        totals: await issues.totals(project),
      }
    },
    async 'GET /api/issues/{issueId}'({ params, query }) {
      const issue = await find(params.issueId)
      const { summary = '', advice = '' } =
        rulebook.current().entries.find(({ rule }) => rule.id === issue.rule)?.rule ?? {}
      return { ...(await reportOn(issue, issues, query.timeZone)), issue, summary, advice }
    },
    async 'PUT /api/issues/{issueId}/state'({ params, body: { state, since, reason } }) {
      const issue = await find(params.issueId)
      await issues.setState(issue, state, since ?? Date.now(), reason?.toWellFormed())
      return find(issue.issueId)
    },
    'PUT /api/findings/{findingId}/mark': async ({ params, body }) =>
      found((await issues.mark(params.findingId.toLowerCase(), body.mark)) ? body : null, 'finding'),
    'GET /api/coverage': async ({ query }) =>
      describeCoverage(await history.gaps(query), rulebook.current(), remedyFor),
  }
}
