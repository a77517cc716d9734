import { promptFor } from '../agent/investigator/handover.ts'
import type { Investigator } from '../agent/investigator/investigator.ts'
import type { REPORT_ENDPOINTS } from './contract/reports.ts'
import type { Handlers } from './endpoint.ts'
import { found } from './errors.ts'
import { describeRun } from './investigator.ts'
import type { Services } from './services.ts'
import type { Investigation } from './types.ts'

export function reportHandlers({ telemetry, investigator, publicUrl }: Services): Handlers<typeof REPORT_ENDPOINTS> {
  const { drafts } = investigator
  return {
    async 'GET /api/issues/{issueId}/investigation'({ params }) {
      const issueId = params.issueId.toLowerCase()
      // First, so that a job that is seen to be done has its report seen too.
      const latestJob = latestJobOn(issueId, investigator)
      const issue = found((await telemetry.issues.list({ issueIds: [issueId] }))[0], 'issue')
      const reports = await telemetry.investigations.reports(issueId)
      const isBack = reports.length > 0 && issue.state === 'regressed'
      return {
        reports: reports.map((report) => {
          const { project: _project, issueId: _issueId, ...shown } = report
          return { ...shown, prompt: promptFor(issue, report, publicUrl()) }
        }),
        outdated: isBack && (await telemetry.investigations.unexplained()).some((due) => due.issueId === issueId),
        draft: drafts.list().find((draft) => draft.issueId === issueId) ?? null,
        latestJob,
      }
    },
    'GET /api/rule-drafts': async ({ query: { project } }) => ({
      drafts: drafts
        .list()
        .filter((draft) => draft.state === 'pending' && draft.project === (project ?? draft.project)),
    }),
    'POST /api/rule-drafts/{draftId}/backtest': ({ params }) => drafts.retest(params.draftId),
    'POST /api/rule-drafts/{draftId}/accept': ({ params, body }) => drafts.accept(params.draftId, body.ruleId),
    'POST /api/rule-drafts/{draftId}/dismiss': ({ params, body }) => drafts.dismiss(params.draftId, body.reason),
  }
}

function latestJobOn(issueId: string, investigator: Investigator): Investigation['latestJob'] {
  const isOnIssue = (job: { issueId: string | null }): boolean => job.issueId === issueId
  const stored = investigator.runs.all().find(({ jobs }) => jobs.some(isOnIssue))
  const job = stored?.jobs.findLast(isOnIssue)
  if (!stored || !job) return null
  const { runId, state, note } = describeRun(stored, investigator)
  const task = job.kind === 'draft' ? 'draft' : 'explain'
  if (job.state === 'pending') return { runId, task, state, note }
  const gaveNothing = !job.reportId && !job.draftId
  return {
    runId,
    task,
    state: job.state === 'skipped' ? 'cancelled' : job.state,
    note: gaveNothing ? job.outcome : null,
  }
}
