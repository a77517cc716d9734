import type { Attributes, Span } from '../../store/span.ts'
import { inOrderOfTime, numberAt, payloadText, startOfLogged, textAt, type UsageKeys, usageAt } from './attributes.ts'
import type { Convention, SpanFacts, Told } from './convention.ts'

const USAGE: UsageKeys = {
  inputTokens: ['input_token_count'],
  outputTokens: ['output_token_count'],
  cachedInputTokens: ['cached_token_count'],
  cacheWriteTokens: ['cache_write_token_count'],
}

const LOGS = 'set exporter under [otel] in config.toml, since only the logs have these'

/** Codex CLI. Its logs have the prompt and the tools' arguments and results. Its spans are nearly all its own workings. */
export const codex: Convention = {
  id: 'codex',
  notSettings:
    /^(codex\.(?!turn\.reasoning)|code\.|thread\.|turn[._]id|rpc\.|app_server\.|(busy|idle)_ns|target$|conversation\.id)/,
  remedies: {
    arguments: LOGS,
    results: LOGS,
    questions: 'set log_user_prompt = true under [otel] in config.toml',
    answers: 'Codex does not export what the model says',
    'tool-definitions': 'Codex does not export them',
    'finish-reasons': 'Codex does not export them',
  },

  kind(span) {
    if (!isOwnSpan(span)) return undefined
    if (span.name === 'session_task.turn') return 'agent'
    if (span.name === 'mcp.tools.call') return 'tool'
    return span.name === 'handle_responses' && 'gen_ai.usage.input_tokens' in span.attributes ? 'model' : 'step'
  },

  read(span, kind) {
    if (!isOwnSpan(span)) return {}
    const { attributes } = span
    return {
      ...identityIn(attributes),
      agent: kind === 'agent' ? 'codex' : undefined,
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
    return [...tellSpans(spans), ...tellLogs(inOrderOfTime(records.filter((record) => record.log && eventOf(record))))]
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

function tellSpans(spans: Span[]): Told[] {
  const byId = new Map(spans.map((span) => [span.spanId, span]))
  const overMcp = new Set(spans.map(({ attributes }) => attributes['tool.call_id']))
  return spans.flatMap((by): Told | [] => {
    const { attributes } = by
    if (attributes['codex.tool.phase'] === 'dispatch' && !overMcp.has(attributes.call_id))
      return {
        by,
        kind: 'tool',
        facts: { tool: textAt(attributes, 'tool_name'), toolCallId: textAt(attributes, 'call_id') },
      }
    if (codex.kind(by) !== 'model') return []
    // The span with the tokens is only the stream's last event. The call began with the request, two spans up.
    const request = byId.get(byId.get(by.parentSpanId ?? '')?.parentSpanId ?? '')
    return {
      by,
      kind: 'model',
      startNs: request?.startNs,
      facts: { requestModel: textAt(request?.attributes ?? {}, 'model') },
    }
  })
}

/** Each chunk of a stream is logged too, and only the last matters. */
function eventOf({ name, attributes }: Span): 'prompt' | 'request' | 'reply' | 'tool' | undefined {
  if (name === 'codex.user_prompt') return 'prompt'
  if (name === 'codex.tool_result') return 'tool'
  if (name === 'codex.sse_event')
    return 'input_token_count' in attributes || textAt(attributes, 'error.message') ? 'reply' : undefined
  const isRequest = name === 'codex.api_request' || name === 'codex.websocket_request'
  return isRequest && /responses|completions|^$/.test(textAt(attributes, 'endpoint') ?? '') ? 'request' : undefined
}

function tellLogs(logs: Span[]): Told[] {
  const told: Told[] = []
  let request: Span | undefined
  for (const by of logs) {
    const { attributes } = by
    const event = eventOf(by)
    if (event === 'prompt') told.push(tellPrompt(by))
    else if (event === 'tool') told.push(tellTool(by))
    else if (event === 'request' && errorOf(attributes) === undefined) request = by
    // A broken stream is logged once for its last event, and once more for the whole.
    else if (event === 'request' || request || 'input_token_count' in attributes) {
      const requestModel = textAt(attributes, 'model')
      const facts = {
        ...identityIn(attributes),
        requestModel,
        usage: usageAt(attributes, USAGE),
        error: errorOf(attributes),
      }
      const startNs = startOfLogged(event === 'reply' ? (request ?? by) : by)
      told.push({ by, kind: 'model', name: `chat ${requestModel ?? ''}`.trim(), startNs, facts })
      request = undefined
    }
  }
  return told
}

function errorOf(attributes: Attributes): string | undefined {
  const status = numberAt(attributes, 'http.response.status_code') ?? 0
  const message = textAt(attributes, 'error.message')
  return status >= 400 && !message?.includes(String(status)) ? `${status} ${message ?? ''}`.trim() : message
}

function tellPrompt(by: Span): Told {
  const text = textAt(by.attributes, 'prompt')
  const input: SpanFacts['input'] = text && text !== '[REDACTED]' ? [{ type: 'text', role: 'user', text }] : undefined
  return { by, kind: 'agent', facts: { ...identityIn(by.attributes), agent: 'codex', input } }
}

/** The lines before the output that differ from call to call, and would hide that two results are the same. */
const VARYING = /^(Chunk ID|Wall time|Original token count): .*\n/gm

function tellTool(by: Span): Told {
  const { attributes } = by
  const [, head = '', rest] = /^((?:.*\n){1,5}?)Output:\n?([\s\S]*)$/.exec(String(attributes.output)) ?? []
  const result = head.includes('Wall time: ') ? head.replace(VARYING, '') + rest : payloadText(attributes.output)
  const tool = textAt(attributes, 'tool_name')
  const facts = {
    ...identityIn(attributes),
    tool,
    result,
    toolCallId: textAt(attributes, 'call_id'),
    arguments: payloadText(attributes.arguments),
    error: String(attributes.success) === 'false' ? '' : undefined,
  }
  return { by, kind: 'tool', name: tool, startNs: startOfLogged(by), facts }
}
