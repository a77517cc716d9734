import { z } from 'zod'
import { ruleIdSchema, UNSEEN } from '../../../rules/custom/definition.ts'
import { SEVERITIES } from '../../../store/finding.ts'
import { excerpt } from '../../../store/format.ts'
import { SqlError } from '../../../store/sql.ts'
import { defineDeliverable, type Examiner } from '../../harness/deliverable.ts'
import { backtestDraft, type DraftBacktest, promptingFindings } from '../backtest.ts'
import { isRuleIdTaken, type RuleDraft } from '../drafts.ts'
import type { Assign, Assignment } from './assignment.ts'
import { dismissalsIn, HEED_DISMISSALS } from './steering.ts'

export const DRAFTING: string = `A model found an issue by reading turns. Your job is to write a SQL rule that finds its next cases with no model.

Read the turns that prompted it, and look at real rows: never guess a tool's name or the keys of its arguments. Then write one SELECT with a row for each finding, and the columns turn_id, span_ids (the evidence), message (what happened, with its values) and group_by (any constant). For example:

SELECT turn_id, [span_id] AS span_ids, 'Refunded with no approval' AS message, '' AS group_by
FROM tool_calls c WHERE tool = 'refund'
  AND NOT EXISTS (SELECT 1 FROM tool_calls e WHERE e.turn_id = c.turn_id AND e.tool = 'approve' AND e.position < c.position)

- Describe the failure, and not the examples: no id, name or amount of theirs, and room for other wordings.
- A rule sees a batch of this project's closed turns at a time. Judge each turn by itself: no averages over turns, no now(), no LIMIT. It cannot read findings, issues, reports or labels.
- Not every value is JSON (in DuckDB, guard ->> with json_valid in a CASE). failed can be NULL. Avoid spans, which is slow.

Try it with test_rule, read two matches that are new to you, and tighten it until they are real. A rule that misses some cases is better than one that cries wolf. If only a reader can tell this failure, finish without a rule and say why. \`turned_down\` lists earlier drafts that people refused, with their reasons. ${HEED_DISMISSALS}`

const input = z.object({
  answer: z.string().trim().min(1).max(2000).describe('What the rule catches and may miss, or why there is none'),
  rule: z
    .object({
      id: ruleIdSchema,
      title: z.string().trim().min(1).max(200).describe('States the fault'),
      advice: z.string().trim().max(2000).describe('States the fix'),
      severity: z.enum(SEVERITIES),
      sql: z.string().trim().min(1).max(10_000),
    })
    .optional(),
})

type Drafted = { draft?: Pick<RuleDraft, 'rule' | 'note' | 'backtest'> }

/** A rule that matches more of the turns than this is likely to be too wide. */
const WIDE = { share: 0.2, ofAtLeast: 20 }

export const draft: Assign = async ({ jobId, issueId }, { telemetry, rulebook, drafts }) => {
  const [issue] = await telemetry.issues.list({ issueIds: [issueId ?? ''] })
  const prompting = issue ? await promptingFindings(telemetry.issues, issue.issueId) : []
  if (!issue || prompting.length === 0) return null
  const about = { project: issue.project, issueId: issue.issueId }
  const [report] = await telemetry.investigations.reports(issue.issueId)
  const turnedDown = drafts.list().filter(({ project, state }) => project === issue.project && state === 'dismissed')

  const assignment: Assignment<Drafted> = {
    instructions: DRAFTING,
    tools: ['read_turn', 'read_span', 'test_rule'],
    question: `Draft a rule for the issue ${issue.issueId}.`,
    facts: {
      issue: { title: issue.title, cause: report && excerpt(report.cause, 600) },
      turns: prompting.map(({ turnId, spanIds, message }) => ({ turn_id: turnId, span_ids: spanIds, message })),
      turned_down: turnedDown.slice(0, 10).map(({ rule, reason, issueId }) => ({
        title: rule.title,
        reason: reason ?? undefined,
        sql: issueId === issue.issueId ? rule.sql : undefined,
      })),
      dismissed: dismissalsIn(await telemetry.issues.list({ project: issue.project })),
    },
    deliverable: defineDeliverable({
      description: 'Hands in the draft. Code backtests it, and a person decides.',
      input,
      async examine({ answer, rule }, examiner): Promise<Drafted> {
        if (!rule) return {}
        const { fault } = examiner
        if (isRuleIdTaken(rulebook, rule.id)) fault(`There is a rule ${rule.id} already. Choose another id.`)
        if (UNSEEN.test(Object.values(rule).join())) fault('The rule holds a control character. Write it with chr().')
        const ids = prompting.flatMap(({ turnId, spanIds }) => [turnId, ...spanIds])
        if (ids.some((id) => rule.sql.toLowerCase().includes(id)))
          fault('The rule names a turn or a span by its id, so it would never catch another.')
        try {
          const backtest = await backtestDraft(telemetry, about, rule.sql)
          judge(backtest, examiner)
          return { draft: { rule, backtest, note: await examiner.verify(answer) } }
        } catch (error) {
          if (!(error instanceof SqlError)) throw error
          fault(`The rule does not run: ${error.message}. ${error.hint}`)
          return {}
        }
      },
    }),
    async file(result, { model, traceId }) {
      if (!result?.draft) return {}
      const waiting = { draftId: jobId, state: 'pending', reason: null, draftedAt: Date.now() } as const
      await drafts.add({ ...result.draft, ...about, ...waiting, model, traceId })
      return { draftId: jobId }
    },
  }
  return assignment
}

function judge(
  { prompting, turnsChecked, otherTurns, healthy, others }: DraftBacktest,
  { fault, doubt }: Examiner,
): void {
  const missed = prompting.flatMap(({ turnId, caught }) => (caught ? [] : turnId))
  if (missed.length === prompting.length) fault('The rule catches none of the turns that prompted it.')
  else if (missed.length > 0) doubt(`The rule misses ${missed.join(', ')}. Widen it if you can, or say so.`)
  if (healthy > 0)
    doubt(`It matches turns that a reader found healthy, such as ${others[0]?.turnId}. Look at that one.`)
  if (turnsChecked >= WIDE.ofAtLeast && otherTurns > turnsChecked * WIDE.share)
    doubt(`It matches over ${WIDE.share * 100}% of all turns. Check that they are real cases.`)
}
