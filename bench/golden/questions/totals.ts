// Model-written.
import { amount, type Question } from '../question.ts'

export const COUNTS: Question[] = [
  {
    id: 'turns',
    text: 'How many turns are there?',
    form: amount('count'),
    sql: 'SELECT count(*) FROM turns',
  },
  {
    id: 'users',
    text: 'How many different users talked to the agent?',
    form: amount('count'),
    sql: 'SELECT count(DISTINCT user_id) FROM turns',
  },
  {
    id: 'failed-tool-calls',
    text: 'How many tool calls failed?',
    form: amount('count'),
    sql: 'SELECT count(*) FROM tool_calls WHERE failed',
  },
  {
    id: 'turns-with-tool',
    text: 'In how many turns was check_stock called at least once?',
    form: amount('count'),
    sql: "SELECT count(DISTINCT turn_id) FROM tool_calls WHERE tool = 'check_stock'",
  },
  {
    id: 'long-sessions',
    text: 'How many sessions have three turns or more?',
    form: amount('count'),
    sql: 'SELECT count(*) FROM sessions WHERE turns >= 3',
  },
  {
    id: 'rate-limited',
    text: 'How many model calls failed with the HTTP status 429?',
    form: amount('count'),
    sql: "SELECT count(*) FROM model_calls WHERE failed AND error LIKE '%429%'",
  },
  {
    id: 'turns-without-tools',
    text: 'What share of the turns called no tool?',
    form: amount('percent', 1),
    sql: 'SELECT 100 * avg((tool_calls = 0)::INT) FROM turns',
  },
]

export const SUMS: Question[] = [
  {
    id: 'cost',
    text: 'What did all the turns cost together?',
    form: amount('usd', 2),
    sql: 'SELECT sum(cost_usd) FROM turns',
  },
  {
    id: 'output-tokens',
    text: 'How many output tokens did the model write in all?',
    form: amount('count'),
    sql: 'SELECT sum(output_tokens) FROM model_calls',
  },
  {
    id: 'uncached-input',
    text: 'How many input tokens were not read from the cache? Count those that were written to it.',
    form: amount('count'),
    sql: 'SELECT sum(input_tokens) - sum(cached_input_tokens) FROM model_calls',
  },
  {
    id: 'tool-time',
    text: 'How long did all the calls of track_parcel take, added up?',
    form: amount('seconds'),
    sql: "SELECT sum(duration_ms) / 1000 FROM tool_calls WHERE tool = 'track_parcel'",
  },
  {
    id: 'refunded',
    text: 'How much was refunded in all, by the results of the issue_refund calls that succeeded?',
    form: amount('eur', 2),
    sql: "SELECT sum((result ->> 'amount')::DOUBLE) FROM tool_calls WHERE tool = 'issue_refund' AND NOT failed",
  },
  {
    id: 'cost-a-session',
    text: 'What did a session cost on average (the mean)?',
    form: amount('usd', 4),
    sql: 'SELECT avg(cost_usd) FROM sessions',
  },
]

export const PERCENTILES: Question[] = [
  {
    id: 'median-turn',
    text: 'What is the median duration of a turn?',
    form: amount('seconds', 1),
    sql: 'SELECT median(duration_ms) / 1000 FROM turns',
  },
  {
    id: 'p95-turn',
    text: 'What is the 95th percentile of the duration of a turn, with linear interpolation?',
    form: amount('seconds', 1),
    sql: 'SELECT quantile_cont(duration_ms, 0.95) / 1000 FROM turns',
  },
  {
    id: 'p90-tool',
    text: 'What is the 90th percentile of the duration of a search_products call, with linear interpolation?',
    form: amount('ms'),
    sql: "SELECT quantile_cont(duration_ms, 0.9) FROM tool_calls WHERE tool = 'search_products'",
  },
  {
    id: 'median-prompt',
    text: 'What is the median number of input tokens, cached ones included, of the model calls that did not fail? Interpolate if need be.',
    form: amount('count', 1),
    sql: 'SELECT median(input_tokens) FROM model_calls WHERE NOT failed',
  },
  {
    id: 'slowest-turn',
    text: 'How long did the slowest turn take?',
    form: amount('seconds'),
    sql: 'SELECT max(duration_ms) / 1000 FROM turns',
  },
]
