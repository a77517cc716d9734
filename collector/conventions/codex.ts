import { groupBy } from '../../store/group.ts'
import type { Attributes, Span } from '../../store/span.ts'
import { inOrderOfTime, numberAt, payloadText, startOfLogged, textAt, type UsageKeys, usageAt } from './attributes.ts'
import { chatName, hasCommandFailed, saying, startOf, tellWait, withCalls } from './coding-agents.ts'
import type { Convention, SpanFacts, Told } from './convention.ts'

const AGENT = 'codex'
const USAGE: UsageKeys = {
  inputTokens: ['input_token_count'],
  outputTokens: ['output_token_count'],
  cachedInputTokens: ['cached_token_count'],
  cacheWriteTokens: ['cache_write_token_count'],
}

const ANSWERS = 'set log_agent_responses = true under [otel] in config.toml'
const LOGS = 'set exporter under [otel] in config.toml, since only the logs have these'

/** Codex CLI. Its logs have the prompt and the tools' arguments and results. Its spans are nearly all its own workings. */
export const codex: Convention = {
  id: AGENT,
  marks: /^(codex|target$)/,
  notSettings:
    /^(codex\.(?!turn\.reasoning)|code\.|thread\.|turn[._]id|rpc\.|app_server\.|(busy|idle)_ns|target$|conversation\.id)/,
  remedies: {
    arguments: LOGS,
    results: LOGS,
    questions: 'set log_user_prompt = true under [otel] in config.toml',
    answers: ANSWERS,
    'tool-definitions': 'Codex does not export them',
    'finish-reasons': ANSWERS,
  },

  kind(span) {
    if (!isOwnSpan(span)) return undefined
    if (/^session_task\.(turn|compact|review)$/.test(span.name)) return 'agent'
    if (span.name === 'mcp.tools.call') return 'tool'
    return span.name === 'handle_responses' && 'gen_ai.usage.input_tokens' in span.attributes ? 'model' : 'step'
  },

  read(span, kind) {
    if (!isOwnSpan(span)) return {}
    const { attributes } = span
    return {
      ...identityIn(attributes),
      // On most spans this is a thread of the process.
      ...(kind === 'agent' && { agent: AGENT, sessionId: textAt(attributes, 'conversation.id', 'thread.id') }),
      tool: textAt(attributes, 'tool.name'),
      toolCallId: textAt(attributes, 'tool.call_id'),
    }
  },

  partInTurn(record) {
    const conversation = textAt(record.attributes, 'conversation.id')
    if (!conversation) return undefined
    if (!record.log)
      return isOwnSpan(record) && 'turn.id' in record.attributes ? { conversation, role: 'lead' } : undefined
    const event = eventOf(record)
    return event && { conversation, role: event === 'prompt' ? 'prompt' : 'part' }
  },

  tell(records) {
    const spans = records.filter((record) => !record.log && isOwnSpan(record))
    const logs = inOrderOfTime(records.filter((record) => record.log && eventOf(record)))
    const [main = [], ...subAgents] = groupBy(logs, ({ attributes }) => attributes['conversation.id']).values()
    const ofLogs = [...tellLogs(main, spans), ...subAgents.flatMap((own) => underPrompt(tellLogs(own, spans), spans))]
    return withoutWorkings([...tellSpans(spans, ofLogs), ...tellAborted(spans), ...ofLogs], spans)
  },
}

/** The service's name varies, and can be set. Each span names the module that wrote it. */
function isOwnSpan({ scope, attributes }: Span): boolean {
  return scope.startsWith('codex') || (typeof attributes.target === 'string' && attributes.target.startsWith('codex_'))
}

function identityIn(attributes: Attributes): SpanFacts {
  return {
    sessionId: textAt(attributes, 'conversation.id'),
    userId: textAt(attributes, 'user.email', 'user.account_id'),
  }
}

function tellSpans(spans: Span[], ofLogs: Told[]): Told[] {
  const failures = ofLogs.filter(({ kind, facts }) => kind === 'model' && facts.error !== undefined)
  const byId = new Map(spans.map((span) => [span.spanId, span]))
  const overMcp = new Set(spans.map(({ attributes }) => attributes['tool.call_id']))
  return spans.flatMap((by): Told | [] => {
    const { attributes } = by
    const isDispatch = attributes['codex.tool.phase'] === 'dispatch' && !overMcp.has(attributes.call_id)
    if (isDispatch || codex.kind(by) === 'tool') {
      const [tool, toolCallId] = [
        textAt(attributes, 'tool.name', 'tool_name'),
        textAt(attributes, 'tool.call_id', 'call_id'),
      ]
      return { by, kind: 'tool', name: tool, facts: { tool, toolCallId } }
    }
    if (codex.kind(by) !== 'model') return []
    // The span with the tokens is only the stream's last event. The call began with the request, two spans up.
    const request = byId.get(byId.get(by.parentSpanId ?? '')?.parentSpanId ?? '')
    const facts = { requestModel: textAt(request?.attributes ?? {}, 'model') }
    // That span takes in the attempts that failed.
    const failed = failures.findLast((one) => request && one.by.endNs > request.startNs && one.by.endNs < by.startNs)
    return { by, kind: 'model', name: chatName(facts), startNs: failed?.by.endNs ?? request?.startNs, facts }
  })
}

/** A call that the user turns down is aborted before any process starts, and nothing else tells of the wait. */
function tellAborted(spans: Span[]): Told[] {
  return spans
    .filter(({ attributes }) => attributes['codex.tool.phase'] === 'dispatch' && attributes.aborted === true)
    .flatMap((call): Told | [] => {
      const inner = spans.find(({ parentSpanId, name }) => parentSpanId === call.spanId && name.startsWith('dispatch_'))
      const hasRun = spans.some(
        ({ name, startNs }) => RUNS.test(name) && startNs >= call.startNs && startNs <= call.endNs,
      )
      return inner && !hasRun ? tellWait(inner, inner.startNs, inner.endNs) : []
    })
}

const RUNS = /^(codex\.process\.spawn|mcp\.tools\.call)$/

/** Hundreds of spans a turn would bury its calls and be blamed for their time, and some outlast the turn. */
function withoutWorkings(told: Told[], spans: Span[]): Told[] {
  if (told.length === 0) return []
  const telling = new Set(told.map(({ by }) => by))
  const workings = spans.filter((span) => span.parentSpanId && !telling.has(span) && codex.kind(span) === 'step')
  return [...told, ...workings.map((by): Told => ({ by, kind: 'step', isHidden: true, facts: {} }))]
}

/** Until a sub-agent's spans have come, its prompt stands for it. */
function underPrompt(told: Told[], spans: Span[]): Told[] {
  const prompt = told.find(({ kind }) => kind === 'agent')
  const hasSpan = spans.some(({ attributes }) => attributes['thread.id'] === prompt?.by.attributes['conversation.id'])
  return hasSpan ? told : told.map((one) => (one === prompt ? one : { ...one, under: prompt?.by }))
}

/** Each chunk of a stream is logged too, and only the last matters. */
function eventOf({
  name,
  attributes,
}: Span): 'prompt' | 'request' | 'reply' | 'answer' | 'choice' | 'tool' | undefined {
  if (name === 'codex.agent_response') return 'answer'
  if (name === 'codex.tool_decision') return /^user$/i.test(String(attributes.source)) ? 'choice' : undefined
  if (name === 'codex.user_prompt') return 'prompt'
  if (name === 'codex.tool_result') return 'tool'
  if (name === 'codex.sse_event')
    return 'input_token_count' in attributes || textAt(attributes, 'error.message') ? 'reply' : undefined
  const isRequest = name === 'codex.api_request' || name === 'codex.websocket_request'
  return isRequest && /responses|completions|^$/.test(textAt(attributes, 'endpoint') ?? '') ? 'request' : undefined
}

/** The logs of one conversation. A tool's duration includes the time that the user took to decide. */
function tellLogs(logs: Span[], spans: Span[]): Told[] {
  const events = groupBy(logs, eventOf)
  const choices = new Map(events.get('choice')?.map((log) => [textAt(log.attributes, 'call_id'), log]))
  const tools = events.get('tool')?.map(tellTool) ?? []
  const answers = events.get('answer') ?? []
  const parent = answers.map(({ attributes }) => textAt(attributes, 'parent.conversation.id')).find(Boolean)
  return [
    ...(events.get('prompt') ?? []).map((by) => tellPrompt(by, spans.length === 0 ? parent : undefined)),
    ...withReplies(tellModels(logs), tools, answers),
    ...tools.flatMap((tool) => {
      const choice = choices.get(tool.facts.toolCallId)
      if (!choice) return tool
      return [tellWait(choice, startOf(tool), choice.endNs), { ...tool, startNs: choice.endNs }]
    }),
  ]
}

function tellModels(logs: Span[]): Told[] {
  const told: Told[] = []
  let request: Span | undefined
  for (const by of logs) {
    const { attributes } = by
    const event = eventOf(by)
    if (event === 'request' && errorOf(attributes) === undefined) request = by
    // A broken stream is logged once for its last event, and once more for the whole.
    else if (event === 'request' || (event === 'reply' && (request || 'input_token_count' in attributes))) {
      const facts = {
        ...identityIn(attributes),
        requestModel: textAt(attributes, 'model'),
        usage: usageAt(attributes, USAGE),
        error: errorOf(attributes),
      }
      const startNs = startOfLogged(event === 'reply' ? (request ?? by) : by)
      told.push({ by, kind: 'model', name: chatName(facts), startNs, facts })
      request = undefined
    }
  }
  return told
}

/** A call that comes this long after a reply that asked for nothing is no part of the turn, but a command such as /compact. */
const TURN_OVER_NS = 10_000_000_000n

/** What was run or answered before the next model call came from this one. */
function withReplies(models: Told[], tools: Told[], answers: Span[]): Told[] {
  const latestAt = (time: bigint): Told | undefined => models.findLast((model) => startOf(model) <= time)
  const askedBy = groupBy(tools, (tool) => latestAt(startOf(tool)))
  const answerOf = new Map(answers.map(({ endNs, attributes }) => [latestAt(endNs), textAt(attributes, 'response')]))
  let previous: Told | undefined
  return models.map((model) => {
    const isOver = previous && !askedBy.has(previous) && startOf(model) - previous.by.endNs > TURN_OVER_NS
    const isRetry = previous?.facts.error !== undefined && !/^40[034]\b/.test(previous.facts.error)
    // A call that only warms the cache gives nothing back.
    const isAside = (isOver && !isRetry) || model.facts.usage?.outputTokens === 0
    if (isAside && !askedBy.has(model) && !answerOf.has(model)) return { ...model, facts: { ...model.facts, isAside } }
    previous = model
    const answer: SpanFacts = answerOf.has(model)
      ? { output: saying('assistant', answerOf.get(model)), finishReason: 'stop' }
      : {}
    return { ...model, facts: withCalls({ ...model.facts, ...answer }, askedBy.get(model) ?? []) }
  })
}

function errorOf(attributes: Attributes): string | undefined {
  const status = numberAt(attributes, 'http.response.status_code') ?? 0
  const message = textAt(attributes, 'error.message')
  return status >= 400 ? `${status} ${message?.replace(`http ${status}`, '') ?? ''}`.trim() : message
}

/** Without spans, a sub-agent's work is a turn of its own, and only its answer names the session that it served. */
function tellPrompt(by: Span, parent: string | undefined): Told {
  const text = textAt(by.attributes, 'prompt')
  const input = saying('user', text === '[REDACTED]' ? undefined : text)
  const facts = { ...identityIn(by.attributes), ...(parent && { sessionId: parent }), agent: AGENT, input }
  return { by, kind: 'agent', name: AGENT, facts }
}

/** The lines before the output that differ from call to call, and would hide that two results are the same. */
const VARYING = /^(Chunk ID|Wall time|Original token count): .*\n/gm

const EXIT = /^(?:Process exited with code|Exit code:) (-?\d+)\n/m

function tellTool(by: Span): Told {
  const { attributes } = by
  const [, sentHead = '', rest = ''] = /^((?:.*\n){1,5}?)Output:\n?([\s\S]*)$/.exec(String(attributes.output)) ?? []
  const head = sentHead.includes('Wall time: ') ? sentHead.replace(VARYING, '') : undefined
  const result = head === undefined ? payloadText(attributes.output) : (head + rest).toWellFormed()
  // A command that fails is logged as a success.
  const exitCode = Number(EXIT.exec(head ?? '')?.[1] ?? 0)
  const failure = hasCommandFailed(exitCode, rest) ? `Exit code ${exitCode}: ${rest.trim()}` : undefined
  const tool = textAt(attributes, 'tool_name')
  const facts = {
    ...identityIn(attributes),
    tool,
    result,
    toolCallId: textAt(attributes, 'call_id'),
    arguments: payloadText(attributes.arguments),
    error: String(attributes.success) === 'false' ? '' : failure,
  }
  return { by, kind: 'tool', name: tool, startNs: startOfLogged(by), facts }
}
