// ClickHouse has no transactions and changes no row. A row is replaced by writing it again with a higher `edition`, and
// removed by writing it with `gone`. Reads are FINAL. Times are milliseconds since 1970, as in the code.

export interface Table {
  /** Without its `Replicated`. */
  engine: string
  columns: Record<string, string>
  /** The sorting key, which also tells the editions of one row. */
  key: string[]
  /** Rows that are the same in this column go to the same shard. */
  shardBy: string
  /** Columns that ClickHouse computes, and indexes. */
  extras?: string[]
  /** It is split by the day of `kept_from`, so that retention drops whole parts. */
  isDaily?: boolean
  settings?: string
}

const [TEXT, NAME, FLAG, TIME] = ['String', 'LowCardinality(String)', 'Bool', 'Float64']
const [ANY_TEXT, ANY_NAME] = ['Nullable(String)', 'LowCardinality(Nullable(String))']
const [COUNT, ANY_COUNT, ANY_NUMBER] = ['Int64', 'Nullable(Int64)', 'Nullable(Float64)']
const [TEXTS, NAMES] = ['Array(String)', 'Array(LowCardinality(String))']
const [PAYLOAD, ANY_PAYLOAD] = ['String CODEC(ZSTD(1))', 'Nullable(String) CODEC(ZSTD(1))']

const EDITIONS = { edition: 'UInt64', gone: 'UInt8' }
/** Retention counts from this time, in seconds. */
const KEPT = { kept_from: "DateTime('UTC')" }
const TIMED = { start_time: TIME, duration_ms: ANY_NUMBER }
const USAGE = {
  input_tokens: ANY_COUNT,
  cached_input_tokens: ANY_COUNT,
  cache_write_tokens: ANY_COUNT,
  output_tokens: ANY_COUNT,
  cost_usd: ANY_NUMBER,
}
const CALL = { call_id: TEXT, span_id: TEXT, agent: ANY_NAME, error: ANY_TEXT, ...TIMED }
/** What a call repeats of its turn, so that figures need no join. */
const OF_TURN = { turn_start: TIME, dialect: ANY_NAME }

/** Random ids are looked up by the hundred, and each costs a granule. */
const FINE_GRAINED = 'index_granularity = 256, min_compress_block_size = 8192'
const minMax = (column: string): string => `INDEX by_${column} ${column} TYPE minmax GRANULARITY 1`
const bloom = (column: string): string => `INDEX by_${column} ${column} TYPE bloom_filter(0.001) GRANULARITY 1`
/** The views' `start_time`. An index can serve it only as a column. */
const START = [
  "start_at DateTime64(6, 'UTC') MATERIALIZED fromUnixTimestamp64Micro(toInt64(round(start_time * 1000)), 'UTC')",
  minMax('start_at'),
  minMax('start_time'),
]

function keyed(key: string[], columns: Table['columns'], more: Partial<Table> = {}): Table {
  return {
    engine: 'ReplacingMergeTree(edition, gone)',
    columns: { ...EDITIONS, ...columns },
    key,
    shardBy: key[0] as string,
    ...more,
  }
}

/**
 * The rows of a turn are numbered by `n`. Its `anchor` is when the trace that names it was first derived. That never
 * changes, and keeps turns of one time together.
 */
function derived(columns: Table['columns'], extras: string[] = []): Table {
  return keyed(
    ['anchor', 'turn_id', 'n'],
    { anchor: COUNT, turn_id: TEXT, n: 'Int32', project: NAME, ...KEPT, ...columns },
    { shardBy: 'turn_id', isDaily: true, extras: [bloom('turn_id'), ...extras], settings: 'index_granularity = 2048' },
  )
}

/** As in `supersedes`, the copy that ends later wins, and then the longer. Of equal ones, the later edition. */
const RANK = `rank UInt256 MATERIALIZED bitShiftLeft(toUInt256(end_ns), 192)
  + bitShiftLeft(toUInt256(size + length(extras) + length(name) + length(ifNull(status_message, ''))), 128)
  + bitShiftLeft(toUInt256(cityHash64(project, name, status, ifNull(parent_span_id, ''), start_ns, attributes, events, resource)), 64)
  + edition`

export const TABLES = {
  facts: keyed(['name'], { name: TEXT, value: TEXT }),

  spans: {
    engine: 'ReplacingMergeTree(rank)',
    key: ['trace_id', 'span_id'],
    shardBy: 'trace_id',
    isDaily: true,
    columns: {
      trace_id: TEXT,
      span_id: TEXT,
      edition: 'UInt64',
      seq: COUNT,
      ...KEPT,
      is_log: FLAG,
      size: COUNT,
      project: NAME,
      parent_span_id: ANY_TEXT,
      name: TEXT,
      kind: NAME,
      ...TIMED,
      start_ns: 'UInt64',
      end_ns: 'UInt64',
      status: NAME,
      status_message: ANY_TEXT,
      scope: NAME,
      resource: PAYLOAD,
      extras: PAYLOAD,
      attributes: PAYLOAD,
      events: PAYLOAD,
    },
    extras: [RANK, ...START],
    settings: 'index_granularity = 1024, index_granularity_bytes = 1048576',
  },

  // A row with the sign 1 says that a trace is to be derived. The same with -1 says that it has been, and a merge
  // drops the pair.
  inbox: {
    engine: 'CollapsingMergeTree(sign)',
    key: ['received_at', 'delivery', 'trace_id'],
    shardBy: 'trace_id',
    columns: {
      received_at: COUNT,
      delivery: TEXT,
      trace_id: TEXT,
      sign: 'Int8',
      span_ids: TEXTS,
      size: COUNT,
      imported: FLAG,
      live: FLAG,
    },
    settings: 'min_age_to_force_merge_seconds = 10',
  },

  // `extents` has, for each derived table, the most rows that a turn of this trace's id has ever had there.
  traces: keyed(
    ['trace_id'],
    {
      trace_id: TEXT,
      project: NAME,
      turn_id: TEXT,
      anchor: COUNT,
      extents: 'Array(Int32)',
      circle: ANY_TEXT,
      first_received_at: COUNT,
      received_at: COUNT,
      imported: FLAG,
      ...KEPT,
    },
    { settings: FINE_GRAINED, extras: [bloom('turn_id')] },
  ),

  turns: derived(
    {
      revision: COUNT,
      first_revision: COUNT,
      recipe: NAME,
      first_received_at: COUNT,
      received_at: COUNT,
      imported: FLAG,
      trace_ids: TEXTS,
      records: COUNT,
      characters: COUNT,
      session_id: TEXT,
      user_id: ANY_TEXT,
      name: TEXT,
      agent: ANY_NAME,
      is_agent: FLAG,
      closed: FLAG,
      ...TIMED,
      span_count: 'Int32',
      model_calls: 'Int32',
      tool_calls: 'Int32',
      failed_tool_calls: 'Int32',
      ...USAGE,
      priced_usd: ANY_NUMBER,
      unpriced_tokens: COUNT,
      uncounted_calls: COUNT,
      tools: NAMES,
      failed_tools: NAMES,
      models: NAMES,
      failed_models: NAMES,
      has_root: FLAG,
      offers_tools: FLAG,
      asks_for_tools: FLAG,
      dropped_attributes: FLAG,
      dialect: ANY_NAME,
      prompt_id: ANY_TEXT,
      traits: TEXTS,
      input: ANY_PAYLOAD,
      input_position: 'Nullable(Int32)',
      output: ANY_PAYLOAD,
      output_position: 'Nullable(Int32)',
    },
    [...START, minMax('received_at'), minMax('revision'), bloom('session_id')],
  ),

  model_calls: derived(
    {
      ...CALL,
      ...OF_TURN,
      ...USAGE,
      kind: NAME,
      model: ANY_NAME,
      provider: ANY_NAME,
      failed: FLAG,
      finish_reason: ANY_NAME,
      resumed: FLAG,
      is_aside: FLAG,
    },
    [...START, minMax('turn_start')],
  ),

  tool_calls: derived(
    {
      ...CALL,
      ...OF_TURN,
      position: 'Int32',
      tool: NAME,
      failed: 'Nullable(Bool)',
      source: NAME,
      provider_call_id: ANY_TEXT,
      requested_by: ANY_TEXT,
      arguments: ANY_PAYLOAD,
      result: ANY_PAYLOAD,
    },
    [...START, minMax('turn_start')],
  ),

  messages: derived({ span_id: TEXT, position: 'Int32', role: NAME, text: PAYLOAD }),

  // Only of the turns whose tree is not that of their spans as sent.
  outlines: derived({
    trace_id: TEXT,
    span_id: TEXT,
    parent_span_id: ANY_TEXT,
    name: TEXT,
    kind: NAME,
    status: NAME,
    ...TIMED,
  }),

  // Only the traces that may share a turn or a session with others.
  ties: derived({ trace_id: TEXT, circle: TEXT, is_over: FLAG, start_time: TIME, keys: TEXTS, clues: PAYLOAD }, [
    minMax('start_time'),
  ]),

  // Each repeats what lists need of its turn. `found_at` is 0 unless the turn had been derived without the issue.
  findings: keyed(
    ['turn_id', 'finding_id'],
    {
      turn_id: TEXT,
      finding_id: TEXT,
      n: 'Int32',
      ...KEPT,
      project: NAME,
      issue_id: TEXT,
      rule: NAME,
      severity: NAME,
      title: TEXT,
      tool: ANY_NAME,
      message: TEXT,
      span_ids: TEXTS,
      call_ids: TEXTS,
      wasted_ms: ANY_NUMBER,
      wasted_tokens: ANY_COUNT,
      wasted_usd: ANY_NUMBER,
      turn_wasted_ms: ANY_NUMBER,
      turn_wasted_tokens: ANY_COUNT,
      turn_wasted_usd: ANY_NUMBER,
      model: ANY_NAME,
      found_at: COUNT,
      session_id: TEXT,
      user_id: ANY_TEXT,
      agent: ANY_NAME,
      is_agent: FLAG,
      closed: FLAG,
      start_time: TIME,
      received_at: COUNT,
    },
    { isDaily: true, settings: 'index_granularity = 1024' },
  ),

  issue_states: keyed(['issue_id'], {
    issue_id: TEXT,
    state: NAME,
    since: TIME,
    reason: ANY_TEXT,
    decided_at: TIME,
    project: NAME,
  }),

  marks: keyed(['finding_id'], {
    finding_id: TEXT,
    mark: NAME,
    marked_at: TIME,
    project: NAME,
    turn_id: TEXT,
    rule: NAME,
    span_ids: TEXTS,
  }),

  labels: keyed(['turn_id', 'name', 'author'], {
    project: NAME,
    turn_id: TEXT,
    name: TEXT,
    author: TEXT,
    good: FLAG,
    note: ANY_TEXT,
    labelled_at: TIME,
  }),

  readings: keyed(['turn_id'], {
    project: NAME,
    turn_id: TEXT,
    picked: ANY_NAME,
    picked_at: TIME,
    read_at: TIME,
    judged: FLAG,
    ...KEPT,
  }),

  reports: keyed(['report_id'], {
    project: NAME,
    issue_id: TEXT,
    report_id: TEXT,
    filed_at: TIME,
    model: TEXT,
    run_id: TEXT,
    trace_id: ANY_TEXT,
    verdict: NAME,
    confidence: NAME,
    happens: TEXT,
    cause: TEXT,
    fix_target: NAME,
    fix: TEXT,
    evidence: TEXT,
  }),

  scores: keyed(['turn_id', 'evaluator', 'version'], {
    project: NAME,
    turn_id: TEXT,
    evaluator: TEXT,
    version: 'Int32',
    verdict: NAME,
    reason: TEXT,
    model: ANY_TEXT,
    judge_trace_id: ANY_TEXT,
    sampled: FLAG,
    scored_at: TIME,
    ...KEPT,
  }),
} satisfies Record<string, Table>

export type TableName = keyof typeof TABLES

export function tablesWith(column: string): TableName[] {
  return (Object.keys(TABLES) as TableName[]).filter((name) => column in TABLES[name].columns)
}
