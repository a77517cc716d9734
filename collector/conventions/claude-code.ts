import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import type { Usage } from '../../store/turn.ts'
import { finishReasonOf, inOrderOfTime, numberAt, payloadText, startOfLogged, textAt } from './attributes.ts'
import type { Convention, SpanFacts, Told } from './convention.ts'

const PREFIX = 'claude_code.'
const KINDS = new Map<string, SpanKind>([
  ['claude_code.interaction', 'agent'],
  ['claude_code.llm_request', 'model'],
  ['claude_code.tool', 'tool'],
])
const EVENTS = new Map<string, Told['kind']>([
  ['user_prompt', 'agent'],
  ['api_request', 'model'],
  ['api_error', 'model'],
  ['tool_result', 'tool'],
])

/** Claude Code. It sends only logs, unless its spans are switched on too. */
export const claudeCode: Convention = {
  id: 'claude-code',
  notSettings: /^(event\.|prompt|user[._]|request_id|duration_ms|\w+_tokens$|cost_usd)/,
  remedies: {
    questions: 'set OTEL_LOG_USER_PROMPTS=1',
    answers: 'set OTEL_LOG_ASSISTANT_RESPONSES=1',
    arguments: 'set OTEL_LOG_TOOL_DETAILS=1',
    results: 'switch on its spans, and set OTEL_LOG_TOOL_CONTENT=1',
  },

  kind: ({ name }) => (name.startsWith(PREFIX) ? (KINDS.get(name) ?? 'step') : undefined),

  read: ({ name, attributes }, kind) => (name.startsWith(PREFIX) ? factsIn(attributes, kind) : {}),

  partInTurn(record) {
    const conversation = textAt(record.attributes, 'session.id')
    if (!conversation) return undefined
    if (!record.log) return record.name.startsWith(PREFIX) ? { conversation, role: 'lead' } : undefined
    const kind = kindOfEvent(record)
    const turn = textAt(record.attributes, 'prompt.id')
    return kind && { conversation, turn, role: kind === 'agent' ? 'prompt' : 'part' }
  },

  tell: (records) =>
    inOrderOfTime(records.filter(({ log }) => log)).flatMap((by): Told | [] => {
      const kind = kindOfEvent(by)
      return kind ? { by, kind, startNs: startOfLogged(by), facts: factsIn(by.attributes, kind) } : []
    }),
}

/** The attribute has the event's name without the prefix, and the body has it whole. */
function kindOfEvent({ name, log }: Span): Told['kind'] | undefined {
  return log?.body === PREFIX + name ? EVENTS.get(name) : undefined
}

function factsIn(attributes: Attributes, kind: SpanKind): SpanFacts {
  const prompt = textAt(attributes, 'prompt', 'user_prompt')
  return {
    sessionId: textAt(attributes, 'session.id'),
    userId: textAt(attributes, 'user.email', 'user.id'),
    agent: kind === 'agent' ? 'claude-code' : undefined,
    input: prompt && prompt !== '<REDACTED>' ? [{ type: 'text', role: 'user', text: prompt }] : undefined,
    error: textAt(attributes, 'error') ?? (String(attributes.success) === 'false' ? '' : undefined),
    requestId: textAt(attributes, 'request_id'),
    requestModel: textAt(attributes, 'model'),
    usage: usageIn(attributes),
    costUsd: numberAt(attributes, 'cost_usd'),
    finishReason: finishReasonOf(attributes.stop_reason),
    tool: textAt(attributes, 'tool_name'),
    toolCallId: textAt(attributes, 'tool_use_id'),
    arguments: payloadText(attributes.tool_input),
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
