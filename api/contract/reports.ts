import { z } from 'zod'
import { DRAFT_STATES } from '../../agent/investigator/drafts.ts'
import { RUN_STATES } from '../../agent/investigator/runs.ts'
import { ruleIdSchema } from '../../rules/custom/definition.ts'
import { CONFIDENCES, FIX_TARGETS, VERDICTS } from '../../store/investigations.ts'
import type { Endpoints } from '../endpoint.ts'
import { inProject, json, reason, severity, time } from './common.ts'

const markdown = z.string().describe('Markdown, by a model')

const report = z
  .object({
    reportId: z.string(),
    filedAt: time,
    model: z.string(),
    runId: z.string(),
    traceId: z.string().nullable().describe("The investigator's own trace"),
    verdict: z.enum(VERDICTS),
    confidence: z.enum(CONFIDENCES),
    happens: markdown,
    cause: markdown,
    fixTarget: z.enum(FIX_TARGETS),
    fix: markdown,
    evidence: z.object({
      spans: z.array(z.object({ turnId: z.string(), spanId: z.string(), name: z.string(), shows: z.string() })),
      queries: z.array(
        z.object({
          sql: z.string(),
          shows: z.string(),
          columns: z.array(z.string()),
          rows: z.array(z.array(json)).describe('The first ones, as they were when it was filed'),
          rowCount: z.int(),
        }),
      ),
    }),
    prompt: z.string().describe('The report as a prompt for a coding agent'),
  })
  .meta({ id: 'Report' })

const matched = { turnId: z.string(), spanIds: z.array(z.string()), message: z.string() }

const draft = z
  .object({
    draftId: z.string(),
    project: z.string(),
    issueId: z.string(),
    state: z.enum(DRAFT_STATES),
    reason: z.string().nullable().describe('Why it was dismissed'),
    draftedAt: time,
    model: z.string(),
    traceId: z.string().nullable(),
    note: markdown,
    rule: z.object({ id: z.string(), title: z.string(), advice: z.string(), severity, sql: z.string() }),
    backtest: z
      .object({
        testedAt: time,
        turnsChecked: z.int(),
        turnsMatched: z.int().describe('Of those checked, which are the latest of the project'),
        prompting: z
          .array(z.object({ ...matched, caught: z.boolean() }))
          .describe("The turns in which a model found the issue, with that model's words"),
        others: z.array(z.object(matched)).describe('The first of the other matches'),
        otherTurns: z.int().describe('How many other turns it matches'),
        healthy: z.int().describe('Of those, the ones that a model read and found nothing in'),
      })
      .describe('By code'),
  })
  .meta({ id: 'RuleDraft' })

export const REPORT_ENDPOINTS = {
  'GET /api/issues/{issueId}/investigation': {
    summary: "The investigator's reports on an issue, and its draft of a rule",
    answer: z.object({
      reports: z.array(report).describe('The latest first'),
      outdated: z.boolean().describe('The issue has come back since the latest'),
      draft: draft.nullable().describe('The latest'),
      latestJob: z
        .object({
          runId: z.string(),
          task: z.enum(['explain', 'draft']),
          state: z.enum([...RUN_STATES, 'failed']),
          note: z.string().nullable().describe('Why it waits, failed or gave no rule'),
        })
        .nullable(),
    }),
  },
  'GET /api/rule-drafts': {
    summary: 'The drafts that wait for a person, the latest first',
    query: z.object(inProject),
    answer: z.object({ drafts: z.array(draft) }),
  },
  'POST /api/rule-drafts/{draftId}/backtest': { summary: "Tries a draft again, on today's turns", answer: draft },
  'POST /api/rule-drafts/{draftId}/accept': {
    summary: 'Saves a draft as a rule of its project, whose findings join its issue',
    body: z.strictObject({ ruleId: ruleIdSchema.optional().describe('Instead of the drafted id') }),
    answer: draft,
    hint: 'Send JSON such as {} or {"ruleId": "refund-not-issued"}',
  },
  'POST /api/rule-drafts/{draftId}/dismiss': {
    summary: 'Turns a draft down. The reason steers later drafts',
    body: z.strictObject({ reason }),
    answer: draft,
    hint: 'Send JSON such as {"reason": "It also matches refunds that a person issues"}',
  },
} satisfies Endpoints
