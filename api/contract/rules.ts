import { z } from 'zod'
import { customRuleSchema } from '../../rules/custom/definition.ts'
import type { Endpoints } from '../endpoint.ts'
import { inProject, mark, severity, time } from './common.ts'

const SQL_EXAMPLE = `"sql": "SELECT turn_id, [span_id] AS span_ids, error AS message, tool AS group_by FROM tool_calls WHERE failed"`

const name = z.string().min(1).optional().describe('It may end in *')
const tuning = z
  .strictObject({ project: name, agent: name, tool: name, options: z.record(z.string(), z.unknown()) })
  .meta({ id: 'Tuning' })

const tunings = z.array(tuning).max(500)

const rule = z.object({
  id: z.string(),
  summary: z.string(),
  advice: z.string(),
  source: z.enum(['builtin', 'file', 'saved']),
  custom: customRuleSchema
    .extend({
      id: z.string(),
      sql: z.string(),
      path: z.string().optional(),
      problem: z.string().optional(),
      issue: z
        .object({ project: z.string(), issueId: z.string() })
        .optional()
        .describe('It was drafted for this issue: it runs in that project alone, and its findings join it'),
    })
    .nullable()
    .describe("Only for the user's own rules"),
  enabled: z.boolean(),
  severity,
  options: z.array(z.object({ name: z.string(), description: z.string(), default: z.number(), value: z.number() })),
  presets: z.array(tuning).describe("Built in, for Tracehound's own agents"),
  configured: z.array(tuning).describe('From the config file'),
  tunings: z.array(tuning).describe('Saved through this API'),
  findings: z.int(),
  marks: z.object({ right: z.int(), wrong: z.int() }),
  precision: z.number().nullable().describe('The share of its marked findings that were marked right'),
  failure: z.object({ error: z.string(), hint: z.string(), at: time, turns: z.int() }).nullable(),
})

const ruleList = z
  .object({
    rules: z.array(rule),
    rescan: z.object({ done: z.int(), total: z.int() }).nullable().describe('Set while history is scanned again'),
  })
  .meta({ id: 'RuleList' })

const nowAndAfter = { now: z.int(), after: z.int() }
const changedTurns = z.object({
  turns: z.int(),
  examples: z
    .array(
      z.object({
        turnId: z.string(),
        findingId: z.string(),
        rule: z.string(),
        severity,
        message: z.string(),
        spanIds: z.array(z.string()),
        mark,
      }),
    )
    .describe('One finding for each turn: the marked ones, then the latest'),
})

const preview = z.object({
  turnsChecked: z.int(),
  complete: z.boolean().describe('These were all the closed turns that are stored'),
  since: time.nullable().describe('When the earliest of them began'),
  flagged: z.object(nowAndAfter).describe('Turns with a finding of this rule'),
  added: changedTurns,
  removed: changedTurns,
  regraded: z.int().describe('Findings that stay, with another severity'),
  marks: z
    .object({ right: z.object(nowAndAfter), wrong: z.object(nowAndAfter) })
    .describe("The rule's findings that people marked"),
  otherRules: z.array(z.object({ rule: z.string(), ...nowAndAfter })).describe('Those whose flagged turns change too'),
  failedRules: z.array(z.string()).describe('These could not check every turn'),
})

export const RULE_ENDPOINTS = {
  'GET /api/rules': {
    summary: 'The rules with their settings, precision and errors',
    query: z.object(inProject),
    answer: ruleList,
  },
  'GET /api/rule-scopes': {
    summary: 'The agents and tools that a tuning can name, from the last week of traffic',
    query: z.object(inProject),
    answer: z.object({ agents: z.array(z.string()), tools: z.array(z.string()) }),
  },
  'GET /api/rules/{ruleId}/inherited': {
    summary: "A rule's settings in a scope, short of the saved tuning of just that scope",
    query: z.object({ project: name, agent: name, tool: name }),
    answer: z.object({
      enabled: z.boolean(),
      severity: severity.nullable().describe('Null where the rule grades each finding'),
      values: z.record(z.string(), z.number()),
    }),
  },
  'POST /api/rules/{ruleId}/preview': {
    summary: 'Scans the latest turns as if these were the saved tunings of the rule, and saves nothing',
    body: z.strictObject({ tunings, ...inProject, turns: z.int().min(1).max(10_000).default(2000) }),
    answer: preview,
    hint: 'Send JSON such as {"tunings": [{"tool": "search", "options": {"minRepeats": 5}}]}',
  },
  'POST /api/rules/test': {
    summary: "Runs a rule's SQL on the latest turns, and saves nothing",
    body: z.strictObject({
      sql: z.string(),
      dialect: customRuleSchema.shape.dialect,
      ...inProject,
      turns: z.int().min(1).max(100_000).default(10_000),
    }),
    answer: z.object({
      turnsChecked: z.int(),
      turnsMatched: z.int(),
      issues: z.array(z.object({ groupBy: z.array(z.string()), turns: z.int() })),
      examples: z.array(
        z.object({
          turnId: z.string(),
          spanIds: z.array(z.string()),
          message: z.string(),
          groupBy: z.array(z.string()),
        }),
      ),
      failure: z.object({ turns: z.int(), error: z.string(), hint: z.string() }).nullable(),
    }),
    hint: `Send JSON such as {${SQL_EXAMPLE}}`,
  },
  'PUT /api/rules/{ruleId}': {
    summary: 'Saves a rule of your own',
    body: customRuleSchema,
    answer: ruleList,
    hint: `Send JSON such as {"title": "A tool fails", ${SQL_EXAMPLE}}`,
  },
  'DELETE /api/rules/{ruleId}': { summary: 'Deletes a rule of your own', answer: ruleList },
  'PUT /api/rules/{ruleId}/tunings': {
    summary: "Replaces a rule's saved settings",
    body: z.strictObject({ tunings }),
    answer: ruleList,
    hint: 'Send JSON such as {"tunings": [{"tool": "search", "options": {"enabled": false}}]}',
  },
} satisfies Endpoints
