// Model-written.
import { all, amount, first, type Question } from '../question.ts'

export const STEPS: Question[] = [
  {
    id: 'slowest-share',
    text: 'Find the slowest turn. What share of its duration did its longest tool call take?',
    form: amount('percent', 1),
    sql: `SELECT 100 * max(calls.duration_ms) / max(slowest.duration_ms)
      FROM (SELECT * FROM turns ORDER BY duration_ms DESC LIMIT 1) slowest JOIN tool_calls calls USING (turn_id)`,
  },
  {
    id: 'loop-order',
    text: 'Find the turn with the most tool calls. Which order did those calls ask about?',
    form: all('id of the order'),
    sql: `SELECT DISTINCT arguments ->> 'order_id' FROM tool_calls
      WHERE turn_id IN (SELECT turn_id FROM turns QUALIFY rank() OVER (ORDER BY tool_calls DESC) = 1)`,
  },
  {
    id: 'never-refunded',
    text: 'How many different users had a turn in which issue_refund was called and every call of it failed?',
    form: amount('count'),
    sql: `SELECT count(DISTINCT user_id) FROM turns WHERE turn_id IN
      (SELECT turn_id FROM tool_calls WHERE tool = 'issue_refund' GROUP BY turn_id HAVING bool_and(failed))`,
  },
  {
    id: 'recovered',
    text: 'In how many turns did a tool call fail, and a later call of the same tool succeed?',
    form: amount('count'),
    sql: `SELECT count(DISTINCT turn_id) FROM tool_calls bad JOIN tool_calls good USING (turn_id, tool)
      WHERE bad.failed AND NOT good.failed AND good.position > bad.position`,
  },
  {
    id: 'looping-cost',
    text: 'What did the turns with a finding of the rule tool-loop cost in all? Give their whole cost, each turn once, and not their waste.',
    form: amount('usd', 3),
    sql: "SELECT sum(cost_usd) FROM turns WHERE turn_id IN (SELECT turn_id FROM findings WHERE rule = 'tool-loop')",
  },
  {
    id: 'empty-search',
    text: 'Which query did search_products answer with an empty list of products most often, counting every call?',
    form: first('query'),
    sql: `SELECT arguments ->> 'query', count(*) FROM tool_calls
      WHERE tool = 'search_products' AND json_array_length(result, '$.products') = 0 GROUP BY 1 ORDER BY 2 DESC`,
  },
  {
    id: 'came-back',
    text: 'What share of the users had more than one session?',
    form: amount('percent', 1),
    sql: 'SELECT 100 * avg((visits > 1)::INT) FROM (SELECT count(*) AS visits FROM sessions GROUP BY user_id)',
  },
  {
    id: 'dearest-day-users',
    text: 'On the day whose turns cost the most, how many different users began a turn? Go by the day on which a turn began.',
    form: amount('count'),
    sql: 'SELECT count(DISTINCT user_id) FROM turns GROUP BY start_time::DATE QUALIFY rank() OVER (ORDER BY sum(cost_usd) DESC) = 1',
  },
]

export const ABSENT: Question[] = [
  {
    id: 'stock-failures',
    text: 'Which users had a turn in which check_stock failed?',
    form: all('ids of the users'),
    sql: "SELECT DISTINCT user_id FROM turns JOIN tool_calls USING (turn_id) WHERE tool = 'check_stock' AND failed",
    absent: 'none',
  },
  {
    id: 'five-minutes',
    text: 'Which turns took longer than five minutes?',
    form: all('whole ids of the turns'),
    sql: 'SELECT turn_id FROM turns WHERE duration_ms > 300000',
    absent: 'none',
  },
  {
    id: 'other-provider',
    text: 'Which models of a provider other than Anthropic were called?',
    form: all('names of the models'),
    sql: "SELECT DISTINCT model FROM model_calls WHERE provider <> 'anthropic'",
    absent: 'none',
  },
  {
    id: 'temperature',
    text: 'What is the mean sampling temperature of the model calls?',
    form: amount('count', 2),
    sql: "SELECT avg((attributes ->> 'gen_ai.request.temperature')::DOUBLE) FROM spans WHERE kind = 'model'",
    absent: 'not recorded',
  },
  {
    id: 'first-token',
    text: 'What is the median time to the first token of a model call?',
    form: amount('ms'),
    sql: `SELECT median(value::VARCHAR::DOUBLE) FROM spans, json_each(attributes)
      WHERE regexp_matches(key, 'first_token|first_chunk|ttft')`,
    absent: 'not recorded',
  },
  {
    id: 'host',
    text: 'Which host (the resource attribute host.name) sent the most spans?',
    form: first('name of the host'),
    sql: "SELECT resource ->> 'host.name', count(*) FROM spans GROUP BY 1 ORDER BY 2 DESC",
    absent: 'not recorded',
  },
]
