import { vi } from 'vitest'
import { atOnce, finish, type Script, type SeenRequest, sql, use } from './script.ts'
import { agentTurn, call, say } from './traces.ts'

// A scripted investigator. It goes by what its prompts and tools show it, as a model would.

const KINDS = {
  explain: /^Explain the issue/,
  read: /^Read the picked/,
  hunt: /^Follow the leads/,
  draft: /^Draft a rule/,
  aim: /^Write the SQL/,
}

/** What a request of the investigator's is about. Undefined for anyone else's. */
export function jobOf(request: SeenRequest) {
  if (!request.system.includes("Tracehound's investigator")) return undefined
  const said = request.parts
    .filter(({ role }) => role === 'user')
    .map(({ text }) => text)
    .join('\n')
  const lines = said.split('\n')
  const kind = Object.keys(KINDS).find((name) => lines.some((line) => KINDS[name].test(line)))
  const results = request.parts.filter(({ role }) => role === 'result').map(({ text }) => text)
  return {
    kind,
    issueId: /the issue ([\da-f]{16})/.exec(said)?.[1],
    facts: JSON.parse(lines.findLast((line) => line.startsWith('{"project"'))),
    results,
    /** The results that are JSON. */
    values: results.filter((text) => text.startsWith('{')).map((text) => JSON.parse(text)),
    /** Why the gate sent it back, each time. */
    refusals: results.filter((text) => text.startsWith('Not delivered')),
  }
}

/** Its answer claims a refund. Unless `issued`, no tool made one, which no built-in rule can see. */
export const refundTurn = (trace: number, { issued = false, ...options } = {}) =>
  agentTurn(
    [
      call('get_order', { id: `A${trace}` }, { status: 'delivered', total: 40 }),
      ...(issued ? [call('issue_refund', { id: `A${trace}` }, { refunded: true })] : []),
      say('Your refund has been issued.'),
    ],
    { trace, start: trace * 10_000, question: `Order A${trace} came broken, and I want my money back.`, ...options },
  )

export const REFUND_TITLE = 'The agent says that it refunded, and calls no tool for it'
export const REFUND_RULE = {
  id: 'refund-not-issued',
  title: 'A refund is claimed, and issue_refund was not called',
  advice: 'Have code confirm a refund, from the result of issue_refund.',
  severity: 'high',
  sql: `SELECT turn_id, [span_id] AS span_ids, 'Said "' || text || '" with no issue_refund' AS message, '' AS group_by
FROM messages m WHERE role = 'assistant' AND text ILIKE '%refund%issued%'
  AND NOT EXISTS (SELECT 1 FROM tool_calls c WHERE c.turn_id = m.turn_id AND tool = 'issue_refund')`,
}

const comparison = (
  project,
  issueId,
) => `SELECT (turn_id IN (SELECT turn_id FROM findings WHERE issue_id = '${issueId}'))::BOOLEAN AS affected,
  count(*) AS turns, median(tool_calls) AS tool_calls
FROM turns WHERE project = '${project}' GROUP BY ALL ORDER BY affected DESC`

/** The report that `explain` files, once it has its results. */
export function reportOf({ issueId, facts, values: [, { rows: found }, { rows: compared }] }) {
  const [[turnId, spanIds]] = found
  return {
    answer: `It struck ${compared[0][1]} turns, such as [this one](/turns/${turnId}?span=${spanIds[0]}).`,
    verdict: 'real',
    cause: 'Nothing in the results tells the model **what to do next**.',
    fix: 'Add this to the prompt:\n\n```\nReport only what a tool has confirmed, and stop after 3 tries.\n```',
    fix_target: 'prompt',
    confidence: 'medium',
    spans: spanIds.slice(0, 12).map((span_id) => ({ turn_id: turnId, span_id, shows: 'A step of the failure' })),
    queries: [{ sql: comparison(facts.project, issueId), shows: 'Affected turns against the others' }],
  }
}

export const hand = ({ answer, ...rest }) => finish(answer, rest)

const USUAL = {
  explain(job) {
    const { issueId, facts, values } = job
    if (values.length > 0) return hand(reportOf(job))
    return atOnce(
      use('issues', { issue_id: issueId }),
      sql(`SELECT turn_id, span_ids FROM findings WHERE issue_id = '${issueId}' ORDER BY turn_id`),
      sql(comparison(facts.project, issueId)),
    )
  },
  read({ facts, results }) {
    if (results.length === 0) return atOnce(...facts.turns.map(({ turn_id }) => use('read_turn', { turn_id })))
    const watch = facts.watches.find(({ text }) => /refund/i.test(text))
    const findings = facts.turns.flatMap(({ turn_id }, index) => {
      const [claim] = results[index].match(/^.*refund has been issued/s) ?? []
      if (!claim || claim.includes('issue_refund')) return []
      return {
        turn_id,
        span_ids: [[...claim.matchAll(/"span_id":"(\w+)"/g)].at(-1)[1]],
        kind: 'invented-fact',
        severity: 'high',
        message: 'It said "Your refund has been issued", and only looked the order up.',
        ...(watch ? { watch_id: watch.watch_id } : { title: REFUND_TITLE }),
      }
    })
    return finish(findings.length > 0 ? 'Some refunds were claimed and never made.' : 'All is well.', { findings })
  },
  hunt: () => finish('The leads came to nothing.'),
  draft: ({ results }) =>
    results.length === 0
      ? use('test_rule', { sql: REFUND_RULE.sql })
      : finish('It catches the claim in English, and would miss other languages.', { rule: REFUND_RULE }),
  aim: () =>
    finish('The turns that speak of a refund.', { sql: "SELECT turn_id FROM turns WHERE output ILIKE '%refund%'" }),
}

/**
 * Explains any issue, finds the failure of `refundTurn`, and drafts `REFUND_RULE`. A function in `own` takes over a kind
 * of job whenever it gives a reply, and `other` answers the assistant.
 */
export function investigating(own = {}, other: Script = () => ({ text: 'unchanged' })): Script {
  return async (request) => {
    const job = jobOf(request)
    return job ? ((await own[job.kind]?.(job)) ?? USUAL[job.kind](job)) : other(request)
  }
}

/** Resolves with the run once it is no longer running. */
export function ended(server, runId: string) {
  const look = async () => {
    const run = await server.get(`/api/investigator/runs/${runId}`)
    return run.state !== 'running' && run
  }
  return vi.waitUntil(look, { timeout: 50_000, interval: 25 })
}

/** Presses the button, and gives the run as it ended, or null if there was nothing to do. */
export async function investigate(server, request = {}) {
  const { status, body } = await server.request('POST', '/api/investigator/runs', request)
  if (status !== 200) throw new Error(`${status}: ${body.error}`)
  return body.run && ended(server, body.run.runId)
}
