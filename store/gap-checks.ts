import type { Gap } from './history.ts'

// These conditions are in the SQL that both databases speak.

const AGENT_TURN = 'is_agent AND closed'
const ANSWERED = "kind = 'model' AND NOT failed"

/** For each gap: in which rows it is looked for, which of them count, and which of those have it. */
export const GAP_CHECKS: Record<Gap, [rows: 'chosen' | 'tools' | 'models', counts: string, missing: string]> = {
  dialect: ['chosen', 'closed AND (is_agent OR span_count > 0)', 'NOT is_agent AND dialect IS NULL'],
  spans: ['chosen', '(is_agent OR dialect IS NOT NULL)', 'NOT is_agent AND span_count = 0 AND closed AND NOT has_root'],
  'tool-calls': ['chosen', AGENT_TURN, 'tool_calls = 0 AND no_output AND asks_for_tools'],
  arguments: ['tools', 'true', 'no_arguments'],
  results: ['tools', 'NOT coalesce(failed, false)', 'no_result'],
  'tool-spans': ['tools', 'true', "source = 'messages'"],
  'tool-definitions': ['chosen', `${AGENT_TURN} AND tool_calls > 0`, 'NOT offers_tools'],
  questions: ['chosen', AGENT_TURN, 'no_input'],
  answers: ['chosen', AGENT_TURN, 'no_output'],
  'finish-reasons': ['models', ANSWERED, 'finish_reason IS NULL'],
  tokens: ['models', ANSWERED, 'input_tokens IS NULL'],
  'cache-tokens': ['models', `${ANSWERED} AND input_tokens IS NOT NULL`, 'cached_input_tokens IS NULL'],
  prices: ['models', `${ANSWERED} AND input_tokens IS NOT NULL`, 'cost_usd IS NULL'],
  roots: ['chosen', AGENT_TURN, 'NOT has_root'],
  attributes: ['chosen', AGENT_TURN, 'dropped_attributes'],
  // Which turns have this one shows only in their agent's number over the whole period.
  history: ['chosen', AGENT_TURN, 'false'],
}
