// What the views mean, whichever database holds them. The tables in docs/sql.md are checked against this.

import type { ViewSchema } from './sql.ts'

export interface ViewNotes {
  description: string
  /** Only those whose name does not say it all. */
  columns: Record<string, string>
}

const INPUT_TOKENS = 'Cached ones included'
const COST = 'NULL when the price is unknown'
const CALL_ID = 'Unique in its turn'

export const VIEW_NOTES: Record<string, ViewNotes> = {
  spans: {
    description: 'Every span, as it was sent.',
    columns: {
      parent_span_id: 'As sent, even if the parent never arrived',
      kind: '`agent`, `model`, `embedding`, `tool`, `retrieval`, `step`, or `other` for no known dialect',
      status: '`unset`, `ok` or `error`',
      attributes: "An object with flat keys: `attributes ->> 'gen_ai.request.model'`",
      events: 'An array of `{name, timeNs, attributes}`',
      resource: "The sender's own attributes, with flat keys",
      scope: 'The name of the instrumentation scope',
    },
  },
  logs: {
    description: 'Every log record, as it was sent.',
    columns: {
      trace_id: 'NULL if it was sent with none',
      span_id: 'The span that it was sent in',
      log_id: 'A hash of the record. A call that only logs tell of has this as its `span_id`.',
      name: 'The name of its event',
      body: 'Text, or JSON',
      attributes: 'An object with flat keys',
    },
  },
  turns: {
    description: 'All that an agent did for one request.',
    columns: {
      turn_id: 'The id of its first trace',
      session_id: "The conversation's id, else the turn's",
      name: 'The name of its topmost span',
      duration_ms: 'From the first start to the last end of its spans',
      input_tokens: INPUT_TOKENS,
      cost_usd: COST,
      input: 'What it was asked',
      output: 'What it answered. Empty when it is known to have given no answer.',
      agent: 'The name of its topmost agent',
      closed: 'Its root or its answer has arrived, or it has gone quiet.',
    },
  },
  sessions: {
    description: "A project's turns that share a conversation id.",
    columns: {
      session_id: 'Unique in its project',
      user_id: 'The first user named',
      input_tokens: INPUT_TOKENS,
      cost_usd: COST,
    },
  },
  model_calls: {
    description: 'Each call of a model, counted once.',
    columns: {
      call_id: CALL_ID,
      model: 'The model that answered, else the one that was asked for',
      input_tokens: INPUT_TOKENS,
      cost_usd: COST,
      kind: '`model` or `embedding`',
      finish_reason: '`stop`, `tools`, `length` or `filtered`',
    },
  },
  tool_calls: {
    description: 'Each call of a tool, counted once.',
    columns: {
      call_id: CALL_ID,
      span_id: "For a call with no span, the model call's",
      arguments: 'Often JSON. Guard `->>` with `json_valid`.',
      result: 'Often JSON. Guard `->>` with `json_valid`.',
      failed: 'NULL when there is neither a span nor a result',
      position: 'Its place in the turn, in one sequence with `messages`',
      source: '`span`, or `messages` for a call with no span',
      provider_call_id: "The model's own id for the call, which may be reused",
      requested_by: 'The `call_id` of the model call that asked for it',
    },
  },
  messages: {
    description: 'What was said in each turn, once, without the history that prompts repeat.',
    columns: {
      position: 'Orders them within the turn',
      role: "`system`, `user`, `assistant`, or `tool` for a tool's result",
    },
  },
  findings: {
    description: 'One thing that a rule or the investigator found in one turn.',
    columns: {
      rule: "For a model's finding, the kind of failure, or `watch`",
      finding_id: 'Stays the same as its loop grows',
      severity: '`low`, `medium` or `high`',
      span_ids: 'The spans that show it',
      wasted_ms: '0 if it wasted no time. Two findings of a turn can both claim the same waste.',
      wasted_tokens: 'As `wasted_ms`',
      wasted_usd: 'As `wasted_ms`',
      call_ids: 'All the calls that it is about',
      mark: '`right` or `wrong`, if a person has said so',
      turn_wasted_ms:
        "What all the turn's findings wasted, with nothing counted twice. The same on each of them, and NULL on a model's.",
      turn_wasted_tokens: 'As `turn_wasted_ms`',
      turn_wasted_usd: 'As `turn_wasted_ms`',
      model: "The model that found it. NULL for a rule's finding.",
    },
  },
  issues: {
    description:
      'Findings with one cause. Its counts are of the turns that it was found in, and its waste is the sum over its findings.',
    columns: {
      state: '`open`, `resolved`, `regressed` or `muted`',
      first_seen: 'When its first turn began',
      last_seen: 'When its last turn began',
      severity: 'That of its worst finding',
      impact: 'What issues are ranked by',
      sampled: 'Only a model has found it, in the turns that it read, so its counts are lower bounds.',
      model_turns: 'The turns in which only a model found it',
      reason: 'What a person gave for resolving or muting it',
      verdict: 'That of its latest report',
    },
  },
  reports: {
    description: "The investigator's accounts of issues. A model wrote them.",
    columns: {
      verdict: '`real`, or `false-alarm` if it holds the findings to be wrong',
      confidence: '`low`, `medium` or `high`',
      fix_target: '`prompt`, `tool`, `harness` or `rule`',
      evidence: 'An object of `spans` and `queries`',
    },
  },
  labels: {
    description: "People's verdicts on turns.",
    columns: {
      name: "What was judged: a judge's name, or `helpful` for a thumb in the chat",
      author: 'The user who gave it',
    },
  },
  scores: {
    description: "Evaluators' verdicts on turns, by code or by a model.",
    columns: {
      turn_id: "For a session's score, its last turn",
      verdict: '`pass` or `fail`. Leave `unknown` and `error` out of a rate.',
      model: 'The judge. NULL for a check by code.',
      sampled: 'Picked by chance, and not for having a label. Only these tell of the traffic.',
    },
  },
}

/** The views in their order, given their columns as the database lists them. */
export function describeColumns(columns: { view: string; name: string; type: string }[]): ViewSchema[] {
  return Object.entries(VIEW_NOTES).map(([view, notes]) => ({
    name: view,
    description: notes.description,
    columns: columns
      .filter((column) => column.view === view)
      .map(({ name, type }) => ({ name, type, description: notes.columns[name] ?? null })),
  }))
}
