import { z } from 'zod'
import { JOB_KINDS, JOB_STATES, RUN_STATES, TRIGGERS } from '../../agent/investigator/runs.ts'
import { scheduleSchema } from '../../agent/investigator/schedule.ts'
import { PICKS } from '../../store/investigations.ts'
import type { Endpoints } from '../endpoint.ts'
import { inProject, severity, time } from './common.ts'

const spent = z.object({ tokens: z.int(), usd: z.number().nullable().describe('Null when a price is unknown') })

const status = z
  .object({
    settings: scheduleSchema,
    locked: z.array(scheduleSchema.keyof()).describe('The settings that the config file fixes'),
    model: z.string().nullable(),
    problem: z.string().nullable().describe('Why a model that was named cannot be used'),
    priced: z.boolean().describe("The model's price is known. If not, only dailyTokens holds it"),
    today: spent.extend({ resetsAt: time }),
    nextRunAt: time.nullable().describe('Null while it is off. Nothing runs then unless turns have arrived'),
    running: z.string().nullable().describe('The id of the run in hand'),
    paused: z.object({ why: z.enum(['budget', 'provider', 'model']), message: z.string(), until: time }).nullable(),
  })
  .meta({ id: 'Investigator' })

export const job = z.object({
  jobId: z.string(),
  kind: z.enum(JOB_KINDS),
  project: z.string().nullable().describe('Null for a watch on all projects'),
  title: z.string().describe('Of its issue or watch, else empty'),
  issueId: z.string().nullable(),
  state: z.enum(JOB_STATES),
  outcome: z.string().describe("The model's summary in Markdown, or why it failed"),
  turns: z
    .array(
      z.object({
        turnId: z.string(),
        picked: z.enum(PICKS).nullable().describe('Why code chose it. Null if the model did'),
        why: z.string(),
        question: z.string().nullable(),
        read: z.boolean(),
      }),
    )
    .describe('Those that were picked for it, and others that it opened'),
  findings: z.array(
    z.object({
      findingId: z.string(),
      turnId: z.string(),
      issueId: z.string(),
      rule: z.string(),
      severity,
      title: z.string(),
      message: z.string(),
      isNewIssue: z.boolean(),
    }),
  ),
  reportId: z.string().nullable(),
  draftId: z.string().nullable(),
  traceIds: z.array(z.string()).describe('Its own traces, one for each attempt'),
  model: z.string().nullable(),
  spent,
})

const runSummary = z.object({
  runId: z.string(),
  trigger: z.enum(TRIGGERS),
  projects: z.array(z.string()),
  state: z.enum(RUN_STATES),
  note: z.string().nullable().describe('Why it waits'),
  startedAt: time,
  endedAt: time.nullable(),
  counts: z.object({
    jobs: z.int(),
    jobsLeft: z.int(),
    jobsFailed: z.int(),
    turnsRead: z.int(),
    findings: z.int(),
    reports: z.int(),
    drafts: z.int(),
  }),
  spent,
})

const run = runSummary.extend({ jobs: z.array(job) }).meta({ id: 'InvestigatorRun' })

const watch = z
  .object({
    watchId: z.string(),
    text: z.string(),
    project: z.string().nullable().describe('Null for all but tracehound'),
    createdAt: time,
    sql: z.string().nullable().describe('Picks the turns that could be a case. A model writes it, once'),
    problem: z.string().nullable().describe('Why there is no such SQL, or it fails'),
    issues: z.array(z.object({ issueId: z.string(), project: z.string(), turns: z.int() })),
  })
  .meta({ id: 'Watch' })
const watches = z.object({ watches: z.array(watch) })

export const INVESTIGATOR_ENDPOINTS = {
  'GET /api/investigator': { summary: "The investigator's settings, model and spending today", answer: status },
  'PUT /api/investigator': {
    summary: 'Changes the settings that are given',
    body: scheduleSchema.partial(),
    answer: status,
    hint: 'Send JSON such as {"enabled": true, "dailyUsd": 5}',
  },
  'GET /api/investigator/runs': {
    summary: 'A page of runs, the latest first',
    query: z.object({
      ...inProject,
      limit: z.coerce.number<number>().int().min(1).max(500).default(50),
      offset: z.coerce.number<number>().int().min(0).default(0),
    }),
    answer: z.object({ runs: z.array(runSummary), total: z.int() }),
  },
  'POST /api/investigator/runs': {
    summary: 'Runs it once, on or off, or takes up the same run if it waits. The run goes on, whoever listens',
    body: z.union([
      z.strictObject(inProject),
      z.strictObject({ issueId: z.string(), task: z.enum(['explain', 'draft']).default('explain') }),
    ]),
    answer: z.object({ run: run.nullable().describe('Null when there is nothing to read or explain') }),
    hint: 'Send JSON such as {}, {"project": "shop"} or {"issueId": "…", "task": "explain"}',
  },
  'GET /api/investigator/runs/{runId}': { summary: 'A run, with what it read, found and cost', answer: run },
  'POST /api/investigator/runs/{runId}/resume': { summary: 'Lets a run that waits go on now', answer: run },
  'POST /api/investigator/runs/{runId}/cancel': { summary: 'Ends a run. What it has found stays', answer: run },
  'GET /api/watches': { summary: 'What the investigator watches for', query: z.object(inProject), answer: watches },
  'POST /api/watches': {
    summary: 'Adds a watch, in plain words. The same words for the same project are the same watch',
    body: z.strictObject({ text: z.string().trim().min(1).max(500), ...inProject }),
    answer: watch,
    hint: 'Send JSON such as {"text": "The agent promises a refund that it did not issue", "project": "shop"}',
  },
  'DELETE /api/watches/{watchId}': { summary: 'Ends a watch. Its findings stay', answer: watches },
} satisfies Endpoints
