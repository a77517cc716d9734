import { groupBy } from '../../store/group.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import type { Usage } from '../../store/turn.ts'
import { finishReasonOf, inOrderOfTime, numberAt, objectIn, payloadText, startOfLogged, textAt } from './attributes.ts'
import { chatName, saying, startOf, tellWait, withCalls } from './coding-agents.ts'
import type { Convention, SpanFacts, Told } from './convention.ts'
import { readContent } from './messages.ts'

const AGENT = 'claude-code'
const PREFIX = 'claude_code.'
const KINDS = new Map<string, SpanKind>([
  ['claude_code.interaction', 'agent'],
  ['claude_code.llm_request', 'model'],
  ['claude_code.tool', 'tool'],
])
const MODEL_CALLS = ['api_request', 'api_error']
const REPLIES = ['assistant_response', 'api_response_body']
const TOOL_CALLS = ['tool_decision', 'tool_result']
const EVENTS = new Set(['user_prompt', ...MODEL_CALLS, ...REPLIES, ...TOOL_CALLS])

/** Any other source of a model call is one of the program's own needs, such as a title. */
const CONVERSING = /^(repl_main_thread|sdk|main|(sub)?agent)\b/
const STARTS_AGENT = /^(Agent|Task)$/
/** The name that logs give to every tool of an MCP server. */
const ANY_MCP_TOOL = 'mcp_tool'

const SPANS = 'CLAUDE_CODE_ENHANCED_TELEMETRY_BETA=1 and OTEL_TRACES_EXPORTER=otlp'

/** Claude Code. It sends only logs, unless its spans are switched on too. */
export const claudeCode: Convention = {
  id: AGENT,
  marks: /claude_code/,
  notSettings:
    /^(event\.(name|timestamp|sequence)|prompt(\.id|_length|_text)?$|user_prompt|user\.(email|account_)|message\.uuid|interaction\.|queued_sends|(client_)?request_id|agent_id|(duration|ttft|first_content)_ms|(input|output|cache_\w+)_tokens$|cache_outcome|cost_usd|stop_reason|success$|attempt$)/,
  remedies: {
    questions: 'set OTEL_LOG_USER_PROMPTS=1',
    answers: 'set OTEL_LOG_ASSISTANT_RESPONSES=1 and OTEL_LOGS_EXPORTER=otlp',
    arguments: 'set OTEL_LOG_TOOL_DETAILS=1 and OTEL_LOGS_EXPORTER=otlp',
    results: `set OTEL_LOG_TOOL_CONTENT=1, with ${SPANS}`,
    'finish-reasons': `set ${SPANS}`,
    'tool-definitions': 'Claude Code does not export a full list',
  },

  kind: ({ name }) => (name.startsWith(PREFIX) ? (KINDS.get(name) ?? 'step') : undefined),

  read(span, kind) {
    if (!span.name.startsWith(PREFIX)) return {}
    if (kind === 'agent') return readPrompt(span.attributes)
    // Its list of tools leaves out those that are loaded on demand, which would pass for invented ones.
    if (kind === 'model') return { ...readModel(span.attributes), toolDefinitions: '[]' }
    const output = span.events.find(({ name }) => name === 'tool.output')?.attributes ?? {}
    const result = payloadText(output.output ?? output.content ?? output.diff)
    return kind === 'tool' ? { ...readTool(span.attributes), result } : {}
  },

  partInTurn(record) {
    const isOwn = record.log ? isEvent(record) : record.name.startsWith(PREFIX)
    const conversation = isOwn && textAt(record.attributes, 'session.id')
    if (!conversation) return undefined
    if (!record.log)
      return { conversation, role: record.attributes['llm_request.context'] === 'standalone' ? 'part' : 'lead' }
    const turn = textAt(record.attributes, 'prompt.id')
    return { conversation, turn, role: record.name === 'user_prompt' ? 'prompt' : 'part' }
  },

  tell(records) {
    const spans = records.filter(({ log, name }) => !log && name.startsWith(PREFIX))
    const logs = inOrderOfTime(records.filter(isEvent))
    const named = (names: string[]): Span[] => logs.filter(({ name }) => names.includes(name))
    const tools = tellTools(named(TOOL_CALLS))
    const models = tellModels(named(MODEL_CALLS), named(REPLIES), tools)
    const hasWorked = models.length + tools.length > 0 || spans.some(({ name }) => KINDS.get(name) !== 'agent')
    // A command such as /exit is no turn.
    const prompts = named(['user_prompt']).filter(({ attributes }) => hasWorked || !attributes.command_name)
    const idle = hasWorked || prompts.length > 0 ? [] : spans.map((by): Told => ({ by, kind: 'step', facts: {} }))
    const ending = endingOf(models, tools)
    const calls = [...models, ...withWaits(tools, logs, spans)]
    return [
      ...idle,
      ...tellOutcomes(spans),
      ...prompts.map(
        (by): Told => ({ by, kind: 'agent', name: AGENT, facts: { ...readPrompt(by.attributes), ...ending } }),
      ),
      ...underSubAgents(calls, records),
    ]
  },
}

/** The attribute has the event's name without the prefix, and the body has it whole. */
function isEvent({ name, log, scope }: Span): boolean {
  return log !== undefined && EVENTS.has(name) && (log.body === PREFIX + name || scope.includes(PREFIX))
}

function identityIn(attributes: Attributes): SpanFacts {
  return { sessionId: textAt(attributes, 'session.id'), userId: textAt(attributes, 'user.email', 'user.id') }
}

function contentAt(attributes: Attributes, ...keys: string[]): string | undefined {
  const text = textAt(attributes, ...keys)
  return text === '<REDACTED>' ? undefined : text
}

function errorIn(attributes: Attributes): string | undefined {
  const error = textAt(attributes, 'error', 'error_type') ?? (String(attributes.success) === 'false' ? '' : undefined)
  const status = numberAt(attributes, 'status_code')
  return error !== undefined && status && !error.includes(String(status)) ? `${status} ${error}`.trim() : error
}

function readPrompt(attributes: Attributes): SpanFacts {
  const input = saying('user', contentAt(attributes, 'prompt', 'user_prompt'))
  return { ...identityIn(attributes), agent: AGENT, input }
}

function readModel(attributes: Attributes): SpanFacts {
  const source = textAt(attributes, 'query_source', 'query_source_safe')
  return {
    ...identityIn(attributes),
    isAside: (source !== undefined && !CONVERSING.test(source)) || undefined,
    requestId: textAt(attributes, 'request_id'),
    requestModel: textAt(attributes, 'model'),
    usage: usageIn(attributes),
    costUsd: numberAt(attributes, 'cost_usd'),
    finishReason: finishReasonOf(attributes.stop_reason),
    error: errorIn(attributes),
  }
}

/** Its input tokens are the API's own figure, which leaves out the cache. */
function usageIn(attributes: Attributes): Usage | undefined {
  const count = (name: string): number | null => numberAt(attributes, `${name}_tokens`) ?? null
  const [input, cachedInputTokens, cacheWriteTokens] = [count('input'), count('cache_read'), count('cache_creation')]
  if (input === null) return undefined
  const inputTokens = input + (cachedInputTokens ?? 0) + (cacheWriteTokens ?? 0)
  return { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens: count('output') }
}

function readTool(attributes: Attributes): SpanFacts {
  const details = { ...attributes, ...objectIn(attributes.tool_parameters) }
  const [server, mcpTool] = [textAt(details, 'mcp_server_name'), textAt(details, 'mcp_tool_name')]
  const tool = server && mcpTool ? `mcp__${server}__${mcpTool}` : textAt(attributes, 'tool_name')
  const toolCallId = textAt(attributes, 'tool_use_id')
  const command = textAt(details, 'full_command')
  // Of a long value only the start and the length are sent, which do not show that two calls were the same.
  const input = contentAt(attributes, 'tool_input')?.replace(
    /(…\[\d+ chars)\]/g,
    (_, cut) => `${cut}, in ${toolCallId}]`,
  )
  return {
    ...identityIn(attributes),
    tool: tool === ANY_MCP_TOOL ? undefined : tool,
    toolCallId,
    // A path is among the details too, but two edits of one file are not the same call.
    arguments: payloadText(input ?? (command && { command })),
    resultSize: numberAt(attributes, 'tool_result_size_bytes'),
    resultsAreData: tool === 'Read' || undefined,
    error: refusalIn(attributes) ?? errorIn(attributes),
    cutShort: refusalIn(attributes) && isUsersChoice(attributes) ? 'cancelled' : undefined,
  }
}

function isUsersChoice(attributes: Attributes): boolean {
  return String(attributes.source).startsWith('user_')
}

function refusalIn(attributes: Attributes): string | undefined {
  if (attributes.decision !== 'reject') return undefined
  return isUsersChoice(attributes) ? 'Rejected by the user' : 'Permission denied'
}

/** A tool's own span never fails: the spans inside it do. */
function tellOutcomes(spans: Span[]): Told[] {
  const byId = new Map(spans.map((span) => [span.spanId, span]))
  return spans.flatMap(({ name, attributes, parentSpanId }): Told | [] => {
    const by = byId.get(parentSpanId ?? '')
    if (!by || !name.startsWith('claude_code.tool.')) return []
    const error = refusalIn(attributes) ?? errorIn(attributes)
    return error === undefined ? [] : { by, kind: 'tool', facts: { error } }
  })
}

/** A refused call has only its decision. So has a sub-agent while it runs, and its calls need a place. */
function tellTools(logs: Span[]): Told[] {
  const calls = groupBy(logs, ({ attributes, spanId }) => textAt(attributes, 'tool_use_id') ?? spanId)
  return [...calls.values()].flatMap((same): Told | [] => {
    const by = same.find(({ name }) => name === 'tool_result') ?? same[0]
    const facts = readTool(Object.assign({}, ...same.map(({ attributes }) => attributes)))
    // Older versions give a decision no id, and log a result for a refused call too.
    const standsAlone = facts.toolCallId && (facts.error !== undefined || STARTS_AGENT.test(facts.tool ?? ''))
    if (by.name !== 'tool_result' && !standsAlone) return []
    return { by, kind: 'tool', name: facts.tool ?? ANY_MCP_TOOL, startNs: startOfLogged(by), facts }
  })
}

function tellModels(logs: Span[], replies: Span[], tools: Told[]): Told[] {
  const repliesTo = groupBy(replies, ({ attributes }) => textAt(attributes, 'request_id'))
  const askedBy = groupBy(tools, ({ by }) => textAt(by.attributes, 'request_id'))
  return logs.map((by) => {
    const own = readModel(by.attributes)
    const facts = own.requestId
      ? withCalls({ ...own, ...readReply(repliesTo.get(own.requestId) ?? []) }, askedBy.get(own.requestId) ?? [])
      : own
    return { by, kind: 'model', name: chatName(facts), startNs: startOfLogged(by), facts }
  })
}

/** A body that was too long is cut off, and no longer JSON. */
function readReply(logs: Span[]): SpanFacts {
  const body = logs.map(({ attributes }) => objectIn(attributes.body)).find(({ content }) => content)
  if (body) return { output: readContent(body.content, 'assistant'), finishReason: finishReasonOf(body.stop_reason) }
  const texts = logs.flatMap(({ attributes }) => contentAt(attributes, 'response') ?? [])
  return { output: saying('assistant', texts.join('\n')) }
}

/** No log says that a turn is over, but some only come then. An error is logged once the retries are used up. */
function endingOf(models: Told[], tools: Told[]): SpanFacts {
  const last = models.findLast(({ by, facts }) => !facts.isAside && !by.attributes.agent_id)
  if (!last) return {}
  if (last.facts.error !== undefined) return { error: last.facts.error }
  const after = [...models, ...tools].filter(({ by }) => by.endNs > last.by.endNs)
  if (after.some(({ facts }) => facts.cutShort)) return { cutShort: 'cancelled' }
  return after.some(({ by }) => by.attributes.query_source === 'prompt_suggestion') ? { finishReason: 'stop' } : {}
}

/** The user was asked when the agent fell silent. With spans, the wait has one of its own. */
function withWaits(tools: Told[], logs: Span[], spans: Span[]): Told[] {
  const spanIds = new Set<string | null>(spans.map(({ spanId }) => spanId))
  const own = logs.filter(({ attributes }) => !readModel(attributes).isAside)
  const told = new Map(tools.map((tool) => [tool.by, tool]))
  for (const [index, decision] of own.entries()) {
    const { name, attributes, parentSpanId, endNs } = decision
    if (name !== 'tool_decision' || !isUsersChoice(attributes) || spanIds.has(parentSpanId)) continue
    const asked =
      own.slice(0, index).findLast((other) => other.attributes.agent_id === attributes.agent_id)?.endNs ?? endNs
    // A decision that stands for its call cannot stand for the wait too.
    const tool = told.get(decision)
    told.set(decision, tool ? { ...tool, startNs: asked, endNs: asked } : tellWait(decision, asked, endNs))
  }
  return [...told.values()]
}

/** Logs name a sub-agent, but not the call that started it. They start in the order of those calls. */
function underSubAgents(calls: Told[], records: Span[]): Told[] {
  const spanIds = new Set<string | null>(records.map(({ spanId }) => spanId))
  const inOrder = calls.toSorted((a, b) => Number(startOf(a) - startOf(b)))
  const free = inOrder.filter(({ facts }) => STARTS_AGENT.test(facts.tool ?? '') && facts.error === undefined)
  const starters = new Map<string, Told | undefined>()
  return inOrder.map((call) => {
    const agentId = textAt(call.by.attributes, 'agent_id')
    if (!agentId) return call
    if (!starters.has(agentId))
      starters.set(agentId, free[0] && startOf(free[0]) < call.by.endNs ? free.shift() : undefined)
    if (spanIds.has(call.by.parentSpanId)) return call
    const under = starters.get(agentId)?.by
    // One that an earlier turn left running has no place here.
    return under ? { ...call, under } : { ...call, facts: { ...call.facts, isAside: true } }
  })
}
