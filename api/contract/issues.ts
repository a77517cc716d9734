import { z } from 'zod'
import { DIRECTIONS } from '../../rules/issues/trend.ts'
import { GAPS } from '../../store/history.ts'
import { VERDICTS } from '../../store/investigations.ts'
import { ISSUE_STATES } from '../../store/issues.ts'
import type { Endpoints } from '../endpoint.ts'
import { findingFields, inProject, mark, reason, severity, time, wasted } from './common.ts'
import { isoTime } from './time-range.ts'
import { bucket, inTimeZone, timeline } from './timeline.ts'

const state = z.enum(ISSUE_STATES)

const issue = z
  .object({
    project: z.string(),
    issueId: z.string(),
    rule: z.string(),
    title: z.string(),
    tool: z.string().nullable(),
    severity,
    state,
    resolvedAt: time.nullable(),
    firstSeen: time,
    lastSeen: time,
    findings: z.int(),
    turns: z.int(),
    sessions: z.int(),
    users: z.int().nullable(),
    impact: z.number(),
    sampled: z.boolean().describe('Only a model has found it, in the turns that it read: its counts are lower bounds'),
    modelTurns: z.int().describe('The turns in which only a model found it'),
    estimate: z
      .object({
        turns: z.int().nullable().describe('How many turns have it. Null while too few were read at random to say'),
        low: z.int(),
        high: z.int().nullable().describe('With low, a 95% interval'),
        text: z.string(),
      })
      .nullable()
      .describe('For a sampled issue'),
    reason: z.string().nullable().describe('Why a person resolved or muted it'),
    verdict: z.enum(VERDICTS).nullable().describe('That of its latest report'),
    ...wasted,
  })
  .meta({ id: 'Issue' })

const sparkline = z.object({
  affected: z.array(z.int()).describe('Turns, in each bucket of the timeline'),
  direction: z.enum(DIRECTIONS),
})

const difference = z.object({
  name: z.string(),
  value: z.string(),
  since: z.boolean().describe('It is about this version and all that came after it'),
  affectedShare: z.number(),
  othersShare: z.number(),
  pValue: z.number(),
  text: z.string(),
})

export const ISSUE_ENDPOINTS = {
  'GET /api/issues': {
    summary: 'A page of issues by impact, with totals',
    query: z.object({
      ...inProject,
      ...inTimeZone,
      state: z
        .string()
        .default('open,regressed')
        .transform((states) => (states === 'all' ? [...ISSUE_STATES] : states.split(',')))
        .pipe(z.array(state))
        .describe('A list such as open,regressed, or all'),
      ids: z
        .string()
        .toLowerCase()
        .transform((ids) => ids.split(',').map((id) => id.trim()))
        .pipe(z.array(z.string().min(1)).max(200))
        .optional()
        .describe('Only the issues whose ids begin with one of these, with commas between'),
      limit: z.coerce.number<number>().int().min(0).max(1000).default(100),
      offset: z.coerce.number<number>().int().min(0).default(0),
    }),
    answer: z.object({
      issues: z.array(issue.extend({ trend: sparkline })),
      total: z.int().describe('Of those asked for, on all pages'),
      timeline: z.object(timeline).describe('What every trend spans: the week before the latest turn'),
      counts: z.record(state, z.int()),
      totals: z
        .object({
          ...wasted,
          affectedTurns: z.int(),
          allTurns: z.int(),
          atLeast: z.boolean().describe('Some of the waste is unknown'),
        })
        .describe('Over the open and regressed issues'),
    }),
    hint: 'Try /api/issues?state=open,regressed&limit=50&offset=50, or state=all',
  },
  'GET /api/issues/{issueId}': {
    summary: 'An issue with its trend, what sets its turns apart, examples and advice',
    query: z.object(inTimeZone),
    answer: z.object({
      issue,
      summary: z.string(),
      advice: z.string(),
      trend: z.object({ ...timeline, buckets: z.array(z.object({ ...bucket, turns: z.int(), affected: z.int() })) }),
      differences: z.array(difference),
      examples: z.array(
        z.object({ ...findingFields, sessionId: z.string(), startTime: time, input: z.string().nullable() }),
      ),
      recovery: z
        .object({ cleanTurns: z.int(), neededTurns: z.int(), convincing: z.boolean(), text: z.string() })
        .nullable()
        .describe('How far a resolved issue can be believed to be gone'),
    }),
  },
  'PUT /api/issues/{issueId}/state': {
    summary: 'Resolves, mutes or reopens an issue',
    body: z.strictObject({
      state: z.enum(['open', 'resolved', 'muted']),
      since: isoTime
        .refine((since) => since <= Date.now() + 60_000, 'it is in the future')
        .optional()
        .describe('When the fix went live, if not just now'),
      reason,
    }),
    answer: issue,
    hint: 'Send JSON such as {"state": "resolved", "since": "2026-12-01T09:00:00Z"}',
  },
  'PUT /api/findings/{findingId}/mark': {
    summary: 'Marks a finding right or wrong, or takes the mark away',
    body: z.strictObject({ mark }),
    answer: z.object({ mark }),
    hint: 'Send JSON such as {"mark": "wrong"}',
  },
  'GET /api/coverage': {
    summary: 'What the telemetry lacks, and which rules that hampers',
    query: z.object({ ...inProject, days: z.coerce.number<number>().int().min(1).max(36_500).default(7) }),
    answer: z.array(
      z.object({
        project: z.string(),
        gap: z.enum(GAPS),
        missing: z.int(),
        total: z.int(),
        problem: z.string(),
        remedy: z.string(),
        rules: z.array(z.string()).describe('Empty when it concerns them all'),
      }),
    ),
    hint: 'Try /api/coverage?project=NAME&days=7',
  },
} satisfies Endpoints
