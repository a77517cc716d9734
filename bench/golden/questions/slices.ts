// Model-written.
import { all, amount, first, type Question } from '../question.ts'

export const RANKINGS: Question[] = [
  {
    id: 'busiest-tools',
    text: 'Which three tools were called most often, from the most down?',
    form: first('names of the tools', 3),
    sql: 'SELECT tool, count(*) FROM tool_calls GROUP BY tool ORDER BY 2 DESC',
  },
  {
    id: 'failure-rate',
    text: 'Of the tools with at least 20 calls, which has the highest share of failed calls?',
    form: first('name of the tool'),
    sql: 'SELECT tool, avg(failed::INT) FROM tool_calls GROUP BY tool HAVING count(*) >= 20 ORDER BY 2 DESC',
  },
  {
    id: 'dearest-user',
    text: "Which user's turns cost the most in all?",
    form: first('id of the user'),
    sql: 'SELECT user_id, sum(cost_usd) FROM turns GROUP BY user_id ORDER BY 2 DESC',
  },
  {
    id: 'most-calls',
    text: 'Which turn made the most tool calls?',
    form: first('whole id of the turn'),
    sql: 'SELECT turn_id, tool_calls FROM turns ORDER BY 2 DESC',
  },
  {
    id: 'policy-topic',
    text: 'Which topic was get_policy called with most often?',
    form: first('topic'),
    sql: "SELECT arguments ->> 'topic', count(*) FROM tool_calls WHERE tool = 'get_policy' GROUP BY 1 ORDER BY 2 DESC",
  },
  {
    id: 'failing-tools',
    text: 'Which tools had at least one failed call? Count a tool that the model made up, too.',
    form: all('names of the tools'),
    sql: 'SELECT DISTINCT tool FROM tool_calls WHERE failed',
  },
]

export const RELEASES: Question[] = [
  {
    id: 'turns',
    text: 'How many turns did release 1.8.0 serve? The release is the resource attribute service.version.',
    form: amount('count'),
    sql: "SELECT count(*) FROM releases WHERE release = '1.8.0'",
  },
  {
    id: 'first-day',
    text: 'On which day did release 1.8.0 (service.version) serve its first turn?',
    form: first('date, as YYYY-MM-DD'),
    sql: "SELECT strftime(min(start_time), '%Y-%m-%d') FROM turns JOIN releases USING (turn_id) WHERE release = '1.8.0'",
  },
  {
    id: 'cost-change',
    text: 'By how many percent is the mean cost of a turn higher in release 1.8.0 (service.version) than in 1.7.2? Give a fall as negative.',
    form: amount('percent', 1),
    sql: `SELECT 100 * (avg(cost_usd) FILTER (release = '1.8.0') / avg(cost_usd) FILTER (release = '1.7.2') - 1)
      FROM turns JOIN releases USING (turn_id)`,
  },
  {
    id: 'grown-tool',
    text: 'Which tool gained the most calls, in absolute number, from release 1.7.2 (service.version) to 1.8.0?',
    form: first('name of the tool'),
    sql: `SELECT tool, sum(if(release = '1.8.0', 1, -1))
      FROM tool_calls JOIN releases USING (turn_id) GROUP BY tool ORDER BY 2 DESC`,
  },
  {
    id: 'median-change',
    text: 'What is the median duration of a turn in release 1.8.0 (service.version), minus that in 1.7.2?',
    form: amount('ms'),
    sql: `SELECT median(duration_ms) FILTER (release = '1.8.0') - median(duration_ms) FILTER (release = '1.7.2')
      FROM turns JOIN releases USING (turn_id)`,
  },
  {
    id: 'loops-before',
    text: 'How many turns of release 1.7.2 (service.version) have a finding of the rule tool-loop?',
    form: amount('count'),
    sql: `SELECT count(DISTINCT turn_id) FROM findings JOIN releases USING (turn_id)
      WHERE rule = 'tool-loop' AND release = '1.7.2'`,
  },
]

export const TIMES: Question[] = [
  {
    id: 'one-day',
    text: 'How many turns began on 4 March 2026?',
    form: amount('count'),
    sql: "SELECT count(*) FROM turns WHERE start_time::DATE = '2026-03-04'",
  },
  {
    id: 'weekend-cost',
    text: 'What did the turns that began on a Saturday or a Sunday cost together?',
    form: amount('usd', 2),
    sql: 'SELECT sum(cost_usd) FROM turns WHERE isodow(start_time) >= 6',
  },
  {
    id: 'busiest-day',
    text: 'On which day did the most turns begin?',
    form: first('date, as YYYY-MM-DD'),
    sql: "SELECT strftime(start_time, '%Y-%m-%d'), count(*) FROM turns GROUP BY 1 ORDER BY 2 DESC",
  },
  {
    id: 'over-midnight',
    text: 'How many tool calls began from 18:00 on 5 March 2026 until just before 06:00 the next morning?',
    form: amount('count'),
    sql: "SELECT count(*) FROM tool_calls WHERE start_time >= '2026-03-05 18:00' AND start_time < '2026-03-06 06:00'",
  },
  {
    id: 'other-zone',
    text: 'How many sessions began on 6 March 2026 by the clock in Tokyo (UTC+9)?',
    form: amount('count'),
    sql: "SELECT count(*) FROM sessions WHERE (start_time + INTERVAL 9 HOUR)::DATE = '2026-03-06'",
  },
  {
    id: 'before-the-week',
    text: 'How many turns began in February 2026?',
    form: amount('count'),
    sql: "SELECT count(*) FROM turns WHERE start_time >= '2026-02-01' AND start_time < '2026-03-01'",
  },
]
