import { z } from 'zod'
import { customRuleSchema } from '../../rules/custom/definition.ts'
import type { Endpoints } from '../endpoint.ts'
import { inProject, severity, time } from './common.ts'

const SQL_EXAMPLE = `"sql": "SELECT turn_id, [span_id] AS span_ids, error AS message, tool AS group_by FROM tool_calls WHERE failed"`

const name = z.string().min(1).optional().describe('It may end in *')
const tuning = z
  .strictObject({ project: name, agent: name, tool: name, options: z.record(z.string(), z.unknown()) })
  .meta({ id: 'Tuning' })

const rule = z.object({
  id: z.string(),
  summary: z.string(),
  advice: z.string(),
  source: z.enum(['builtin', 'file', 'saved']),
  custom: customRuleSchema
    .extend({ id: z.string(), sql: z.string(), path: z.string().optional(), problem: z.string().optional() })
    .nullable()
    .describe("Only for the user's own rules"),
  enabled: z.boolean(),
  severity,
  options: z.array(z.object({ name: z.string(), description: z.string(), default: z.number(), value: z.number() })),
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

export const RULE_ENDPOINTS = {
  'GET /api/rules': {
    summary: 'The rules with their settings, precision and errors',
    query: z.object(inProject),
    answer: ruleList,
  },
  'POST /api/rules/test': {
    summary: "Runs a rule's SQL on the latest turns, and saves nothing",
    body: z.strictObject({ sql: z.string(), ...inProject, turns: z.int().min(1).max(100_000).default(10_000) }),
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
  'PUT /api/rules/{id}': {
    summary: 'Saves a rule of your own',
    body: customRuleSchema,
    answer: ruleList,
    hint: `Send JSON such as {"title": "A tool fails", ${SQL_EXAMPLE}}`,
  },
  'DELETE /api/rules/{id}': { summary: 'Deletes a rule of your own', answer: ruleList },
  'PUT /api/rules/{id}/tunings': {
    summary: "Replaces a rule's saved settings",
    body: z.strictObject({ tunings: z.array(tuning).max(500) }),
    answer: ruleList,
    hint: 'Send JSON such as {"tunings": [{"tool": "search", "options": {"enabled": false}}]}',
  },
} satisfies Endpoints
