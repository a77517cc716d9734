import { z } from 'zod'
import { excerpt } from '../../../store/format.ts'
import { CONFIDENCES, type Evidence, FIX_TARGETS, type Report, VERDICTS } from '../../../store/investigations.ts'
import type { Issue } from '../../../store/issues.ts'
import { SqlError } from '../../../store/sql.ts'
import type { Telemetry } from '../../../store/telemetry.ts'
import { defineDeliverable, type Examiner } from '../../harness/deliverable.ts'
import { tableOf } from '../../tools/table.ts'
import type { Assign, Assignment } from './assignment.ts'
import { citing } from './cited.ts'
import { dismissalsIn, HEED_DISMISSALS } from './steering.ts'

export const EXPLAINING: string = `Your job is to explain one issue to the engineer who must fix it.

1. Call issues with its id, for its examples and what sets its turns apart.
2. Read two or three of the examples. Find the first step that went wrong, and read what the model knew just before it.
3. Compare the affected turns with healthy ones of the same agent, by SQL. Look for what would prove your idea of the cause wrong.
4. Decide whether the findings are real. If the agent did right, as when it polls on purpose, the verdict is false-alarm, and the fix is to the rule: call rules for its settings.
5. File the report with finish.

Keep what the traces show apart from what you infer. A fix is concrete: the sentence to add to the prompt, the result that the tool should give, the limit that the harness should set. Confidence is high only if the comparison bears the cause out, and low if prompts or results were not recorded. Link turns as [words](/turns/TURN_ID?span=SPAN_ID). ${HEED_DISMISSALS}`

const prose = z.string().trim().min(1).max(4000)
const shows = z.string().trim().min(1).max(400).describe('What it shows, in a sentence')

const input = z.object({
  answer: prose.describe('What happens, in a few sentences of Markdown'),
  verdict: z.enum(VERDICTS),
  cause: prose.describe('The likely cause'),
  fix: prose,
  fix_target: z.enum(FIX_TARGETS),
  confidence: z.enum(CONFIDENCES),
  spans: z
    .array(z.object({ turn_id: z.string(), span_id: z.string(), shows }))
    .min(1)
    .max(12),
  queries: z
    .array(z.object({ sql: z.string().max(10_000), shows }))
    .min(1)
    .max(4)
    .describe('One compares affected turns with healthy ones. The reader can run them again'),
})

type Account = Pick<Report, 'verdict' | 'confidence' | 'happens' | 'cause' | 'fix' | 'fixTarget' | 'evidence'>

const SHOWN_ROWS = 20

export const explain: Assign = async ({ jobId, issueId }, { telemetry }) => {
  const [issue] = await telemetry.issues.list({ issueIds: [issueId ?? ''] })
  if (!issue) return null
  const { project } = issue
  const [earlier] = await telemetry.investigations.reports(issue.issueId)

  const assignment: Assignment<Account> = {
    instructions: EXPLAINING,
    tools: ['issues', 'turn_outline', 'read_turn', 'read_span', 'compare', 'latency_breakdown', 'rules'],
    question: `Explain the issue ${issue.issueId}${issue.state === 'regressed' ? ', which has come back after it was resolved' : ''}.`,
    facts: {
      earlier_report: earlier && { cause: excerpt(earlier.cause, 600), fix: excerpt(earlier.fix, 600) },
      resolved: issue.resolvedAt ? { at: new Date(issue.resolvedAt), reason: issue.reason ?? undefined } : undefined,
      dismissed: dismissalsIn(await telemetry.issues.list({ project })),
    },
    deliverable: defineDeliverable({
      description:
        'Files the report. Its spans must exist, its queries must run, and its figures must stand in a result.',
      input,
      examine: async (given, examiner): Promise<Account> => ({
        verdict: given.verdict,
        confidence: given.confidence,
        happens: await examiner.verify(given.answer),
        cause: await examiner.verify(given.cause),
        fix: await examiner.verify(given.fix, { proposes: true }),
        fixTarget: given.fix_target,
        evidence: {
          spans: await checkSpans(given.spans, issue, telemetry, examiner),
          queries: await checkQueries(given.queries, telemetry, examiner),
        },
      }),
    }),
    async file(account, { runId, model, traceId }) {
      if (!account) return {}
      const about = { reportId: jobId, project, issueId: issue.issueId, filedAt: Date.now() }
      await telemetry.investigations.saveReport({ ...account, ...about, runId, model, traceId })
      return { reportId: jobId }
    },
  }
  return assignment
}

async function checkSpans(
  given: z.output<typeof input>['spans'],
  { project, issueId }: Issue,
  { reads }: Telemetry,
  examiner: Examiner,
): Promise<Evidence['spans']> {
  const cite = citing(reads, project, examiner)
  const spans: Evidence['spans'] = []
  let isOfIssue = false
  for (const { turn_id, span_id, shows } of given) {
    const { detail, spans: [span] = [] } = (await cite(turn_id, [span_id])) ?? {}
    if (!detail || !span) continue
    isOfIssue ||= detail.findings.some((finding) => finding.issueId === issueId)
    spans.push({
      turnId: detail.turn.turnId,
      spanId: span.spanId,
      name: excerpt(span.name, 200),
      shows: await examiner.verify(shows),
    })
  }
  if (!isOfIssue && spans.length === given.length) examiner.fault('Cite a span of a turn that has this issue.')
  return spans
}

async function checkQueries(
  given: z.output<typeof input>['queries'],
  { sql: door }: Telemetry,
  { fault, verify, signal }: Examiner,
): Promise<Evidence['queries']> {
  const queries: Evidence['queries'] = []
  for (const [index, { sql, shows }] of given.entries()) {
    try {
      const result = await door.run(sql, signal)
      const { columns, rows, rowCount } = tableOf(sql, result, SHOWN_ROWS)
      if (rowCount === 0) fault(`Query ${index + 1} gives no rows. To show that there are none, count them.`)
      if ((await door.viewsIn(sql)).length === 0) fault(`Query ${index + 1} reads no view, so it is no evidence.`)
      queries.push({ sql, shows: await verify(shows), columns, rows, rowCount })
    } catch (error) {
      if (!(error instanceof SqlError)) throw error
      fault(`Query ${index + 1} does not run: ${error.message}. ${error.hint}`)
    }
  }
  return queries
}
