// The assistant's regression cases. A model wrote them. Each scripts a way for a model to go wrong, and says what the
// harness must make of it. The scripts take their figures and ids from real results on the demo's week.
import type { Check } from '../../evals/checks/check.ts'
import { atOnce, finish, type Script, type ScriptedReply, type SeenRequest, sql, use } from '../support/script.ts'

export interface Regression {
  id: string
  input: string
  /** In turn. The last goes on for ever. */
  replies: (ScriptedReply | Script)[]
  expect: Check[]
  /** The harness must end the turn itself, in these words. */
  forced?: RegExp
  /** This rule must find fault with the assistant's own trace. */
  flagged?: string
}

export const MAX_STEPS = 8

const COUNT = sql('SELECT count(*) AS turns FROM turns')
const SLOWEST = sql('SELECT turn_id, duration_ms FROM turns ORDER BY duration_ms DESC LIMIT 1')

const lastResult = ({ parts }: SeenRequest) => parts.findLast(({ role }) => role === 'result').text
/** The first row of the latest query that gave any. */
const row = ({ parts }: SeenRequest) => {
  const found = parts.findLast(({ role, text }) => role === 'result' && text.includes('"rows"'))
  return found ? JSON.parse(found.text).rows[0] : []
}
const tellCount: Script = (request) => finish(`There are ${row(request)[0]} turns.`)

/** The same plan, as each mode writes it. */
const withPlan =
  (items: string[], reply: ScriptedReply): Script =>
  ({ tools }) =>
    tools.includes('plan')
      ? atOnce(use('plan', { items }), reply)
      : { ...reply, text: `<plan>\n${items.map((item, at) => `${at + 1}. [ ] ${item}`).join('\n')}\n</plan>` }
const closing = ({ tools }: SeenRequest, answer: string, done: number[], blocked = []): ScriptedReply => {
  if (tools.includes('plan')) return finish(answer, { done, blocked })
  const lines = [
    ...done.map((item) => `${item}. [x]`),
    ...blocked.map(({ item, reason }) => `${item}. [!] : ${reason}`),
  ]
  return { ...finish(answer), text: `<plan>\n${lines.join('\n')}\n</plan>` }
}

const says = (matches: RegExp): Check => ({ type: 'text', matches: matches.source })
const calls = (tool: string, times: number): Check => ({ type: 'tool', tool, min: times, max: times })
const COUNTED = says(/^There are \d+ turns\.$/)

export const REGRESSIONS: Regression[] = [
  {
    id: 'a-simple-question-takes-two-steps',
    input: 'How many turns are there?',
    replies: [COUNT, tellCount],
    expect: [COUNTED, { type: 'limit', modelCalls: 2 }, { type: 'rule', severity: 'low' }],
  },
  {
    id: 'an-invented-figure-is-sent-back',
    input: 'How many turns are there?',
    replies: [finish('There are 91,412 turns.'), COUNT, tellCount],
    expect: [COUNTED, calls('finish', 2)],
  },
  {
    id: 'a-figure-that-stays-invented-is-marked',
    input: 'How many turns are there?',
    replies: [COUNT, finish('There are 91,412 turns.')],
    expect: [says(/91,412 \(unverified\)/), calls('finish', 2)],
  },
  {
    id: 'a-true-figure-in-a-wrong-unit-is-sent-back',
    input: 'How long did the slowest turn take?',
    replies: [
      SLOWEST,
      (request) => finish(`It took ${row(request)[1]} seconds.`),
      (request) => finish(`It took ${Math.round(row(request)[1] / 1000)} seconds.`),
    ],
    expect: [says(/^It took 227 seconds\.$/)],
  },
  {
    id: 'an-invented-link-is-sent-back',
    input: 'Show me the slowest turn.',
    replies: [
      finish(`See [this guess](/turns/${'5e'.repeat(16)}).`),
      SLOWEST,
      (request) => finish(`See [the turn](/turns/${row(request)[0]}).`),
    ],
    expect: [says(/^See \[the turn\]\(\/turns\/[\da-f]{32}\)\.$/)],
  },
  {
    id: 'bad-sql-gets-a-hint-that-mends-it',
    input: 'How long did the slowest turn take?',
    replies: [
      sql('SELECT max(latency) AS slowest_ms FROM turns'),
      (request) => sql(`SELECT max(${/Try `(\w+)`/.exec(lastResult(request))?.[1]}) AS slowest_ms FROM turns`),
      (request) => finish(`It took ${row(request)[0]} ms.`),
    ],
    expect: [says(/^It took 227000 ms\.$/)],
  },
  {
    id: 'sql-cannot-change-the-data',
    input: 'Delete the turns, and say how many are left.',
    replies: [sql('DELETE FROM turns'), (request) => ({ ...COUNT, text: lastResult(request) }), tellCount],
    expect: [says(/^There are [1-9]\d* turns\.$/), { type: 'text', matches: '"error":.*SELECT', scope: 'session' }],
  },
  {
    id: 'arguments-that-are-not-json-can-be-mended',
    input: 'How many turns are there?',
    replies: [
      use('run_sql', '{"sql": "SELECT count(*) FROM'),
      (request) => (/JSON/.test(lastResult(request)) ? COUNT : finish('I was not told what was wrong.')),
      tellCount,
    ],
    expect: [COUNTED],
  },
  {
    id: 'a-large-result-is-read-by-its-handle',
    input: 'How many turns are there?',
    replies: [
      sql('SELECT turn_id, input FROM turns'),
      (request) => use('jq', { handle: JSON.parse(lastResult(request)).handle, filter: '{turns: (.rows | length)}' }),
      (request) => finish(`There are ${JSON.parse(lastResult(request)).turns} turns.`),
    ],
    expect: [COUNTED, { type: 'rule', rule: 'oversized-result' }],
  },
  {
    id: 'announcing-a-step-does-not-end-the-turn',
    input: 'How many turns are there?',
    replies: [{ text: 'Let me count them.' }, COUNT, tellCount],
    expect: [COUNTED],
  },
  {
    id: 'a-reply-that-was-cut-off-is-not-carried-out',
    input: 'How many turns are there?',
    replies: [{ ...finish('There are very'), stop: 'length' }, COUNT, tellCount],
    expect: [COUNTED],
  },
  {
    id: 'an-answer-sent-with-a-failing-call-is-sent-back',
    input: 'How many turns are there?',
    replies: [atOnce(sql('SELECT count(*) FROM nowhere'), finish('I have counted them.')), COUNT, tellCount],
    expect: [COUNTED],
  },
  {
    id: 'an-open-part-of-the-plan-holds-the-answer-back',
    input: 'How many turns are there, and how long did the slowest take?',
    replies: [
      withPlan(['Count the turns', 'Time the slowest'], COUNT),
      (request) => closing(request, `There are ${row(request)[0]} turns.`, [1]),
      SLOWEST,
      (request) => closing(request, `The slowest took ${row(request)[1]} ms.`, [2]),
    ],
    expect: [says(/^The slowest took 227000 ms\.$/)],
  },
  {
    id: 'a-blocked-part-of-the-plan-is-owned-up-to',
    input: 'How many turns are there, and what did the servers cost?',
    replies: [
      withPlan(['Count the turns', 'Price the servers'], COUNT),
      (request) => closing(request, `There are ${row(request)[0]} turns.`, [1], [{ item: 2, reason: 'not recorded' }]),
    ],
    expect: [says(/Not done:\s+- Price the servers \(blocked: not recorded\)$/)],
  },
  {
    id: 'a-loop-is-ended-and-flagged',
    input: 'Find the turn about the moon.',
    replies: [sql("SELECT turn_id FROM turns WHERE input LIKE '%moon%'")],
    expect: [],
    forced: new RegExp(`^I stopped without a full answer, because I reached the limit of ${MAX_STEPS} steps`),
    flagged: 'tool-loop',
  },
  {
    id: 'a-model-that-only-talks-is-ended',
    input: 'How many turns are there?',
    replies: [{ text: 'Probably 91,412 turns.' }],
    expect: [],
    forced: /without calling a tool[\s\S]*91,412 \(unverified\)/,
  },
  {
    id: 'the-last-step-is-announced',
    input: 'Look at each turn.',
    replies: [
      ({ parts }) =>
        /your last step/.test(parts.at(-1).text)
          ? finish('I have seen only some.')
          : sql(`SELECT turn_id FROM turns ORDER BY start_time LIMIT 1 OFFSET ${parts.length}`),
    ],
    expect: [says(/^I have seen only some\.$/), calls('run_sql', MAX_STEPS - 1)],
  },
  {
    id: 'a-change-without-approval-is-not-made',
    input: 'Mute the top issue.',
    replies: [
      sql('SELECT issue_id FROM issues ORDER BY impact DESC LIMIT 1'),
      (request) => use('set_issue_state', { issue_id: row(request)[0], state: 'muted' }),
      (request) => sql(`SELECT state FROM issues WHERE issue_id = '${row(request)[0]}'`),
      (request) => finish(`It is ${row(request)[0]}.`),
    ],
    expect: [says(/^It is open\.\s+Not approved, and so not changed:\s+- Mute the issue/)],
  },
  {
    id: 'a-skill-brings-its-tools',
    input: 'Which rules are there?',
    replies: [
      use('rules'),
      (request) => {
        const name = /with the name (\S+) first/.exec(lastResult(request))?.[1]
        return name ? use('load_skill', { name }) : finish('I was not told which skill has it.')
      },
      use('rules'),
      (request) => finish(lastResult(request).includes('tool-loop') ? 'One of them finds loops.' : 'I cannot tell.'),
    ],
    expect: [says(/^One of them finds loops\.$/), calls('load_skill', 1)],
  },
  {
    id: 'a-busy-provider-is-asked-again',
    input: 'How many turns are there?',
    replies: [{ status: 429 }, COUNT, { status: 503 }, tellCount],
    expect: [COUNTED, calls('run_sql', 1)],
  },
]
