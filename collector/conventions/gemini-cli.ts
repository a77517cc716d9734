import { isObject, type Json } from '../../store/json.ts'
import type { Attributes, Span, SpanKind } from '../../store/span.ts'
import {
  finishReasonOf,
  inOrderOfTime,
  numberAt,
  objectIn,
  payloadText,
  startOfLogged,
  structured,
  textAt,
  type UsageKeys,
  usageAt,
} from './attributes.ts'
import { chatName, hasCommandFailed, saying, startOf, tellWait } from './coding-agents.ts'
import type { Convention, Part, SpanFacts, Told } from './convention.ts'
import { readConversation, readMessages } from './messages.ts'

const AGENT = 'gemini-cli'
const KINDS = new Map<Json | undefined, SpanKind>([
  ['llm_call', 'model'],
  ['tool_call', 'tool'],
])
const EVENTS = new Set(
  ['user_prompt', 'api_request', 'api_response', 'api_error', 'tool_call'].map((name) => `gemini_cli.${name}`),
)
const USAGE: UsageKeys = {
  inputTokens: ['input_token_count'],
  outputTokens: ['output_token_count'],
  cachedInputTokens: ['cached_content_token_count'],
  cacheWriteTokens: [],
}

const PROMPTS = 'set GEMINI_TELEMETRY_LOG_PROMPTS=true'

/** Gemini CLI. Only its logs tell of a whole turn. Without a terminal, each of its steps is a trace. */
export const geminiCli: Convention = {
  id: 'gemini-cli',
  marks: /^(gemini-cli|gen_ai\.agent\.description)$/,
  notSettings: /^(prompt(_id|_length)?$|event\.|installation\.id|user\.email|gen_ai\.prompt\.name|duration_ms)/,
  remedies: {
    questions: PROMPTS,
    arguments: PROMPTS,
    results: PROMPTS,
    answers: PROMPTS,
    'finish-reasons': PROMPTS,
    'tool-definitions': 'set GEMINI_TELEMETRY_TRACES_ENABLED=true',
  },

  kind: (span) => (isOwnSpan(span) ? (KINDS.get(span.attributes['gen_ai.operation.name']) ?? 'step') : undefined),

  read(span, kind) {
    if (!isOwnSpan(span)) return {}
    const [input, output] = [span.attributes['gen_ai.input.messages'], span.attributes['gen_ai.output.messages']]
    if (kind === 'tool')
      return { ...readTool(objectIn(input), objectIn(output)), ...ofTool(textAt(span.attributes, 'gen_ai.tool.name')) }
    // The other spans keep any data at all under the keys for messages.
    if (kind !== 'model') return { input: [], output: [], rawInput: payloadText(input), rawOutput: payloadText(output) }
    const system = readMessages(span.attributes['gen_ai.system_instructions'], 'system')
    return { input: readInput(input, system), output: readOutput(output) }
  },

  partInTurn(record) {
    const conversation = textAt(record.attributes, 'gen_ai.conversation.id', 'session.id')
    if (!conversation) return undefined
    if (!record.log)
      return isOwnSpan(record) ? { conversation, role: takesUpPrompt(record) ? 'lead' : 'part' } : undefined
    return EVENTS.has(record.name)
      ? { conversation, role: record.name.endsWith('prompt') ? 'prompt' : 'part' }
      : undefined
  },

  tell(records) {
    if (!records.some(({ log, name }) => log && EVENTS.has(name))) return []
    const logs = inOrderOfTime(records.filter(({ log }) => log))
    const named = (...names: string[]): Span[] =>
      logs.filter(({ name }) => names.some((one) => name === `gemini_cli.${one}`))
    const instructed = logs.filter(({ attributes }) => 'gen_ai.system_instructions' in attributes)
    const isCancelled = named('api_request', 'tool_call').at(-1)?.attributes.decision === 'reject'
    const tools = named('tool_call').map(tellTool)
    const spans = records.filter((record) => !record.log && isOwnSpan(record))
    return [
      ...named('user_prompt').map((by) => tellPrompt(by, isCancelled)),
      ...pairUp(named('api_request'), named('api_response', 'api_error')).map((call) => tellModel(call, instructed)),
      ...tools.flatMap((tool) => withWait(tool, spans)),
    ]
  },
}

function isOwnSpan({ scope, attributes }: Span): boolean {
  return (scope === AGENT || attributes['gen_ai.agent.name'] === AGENT) && 'gen_ai.operation.name' in attributes
}

/** The CLI's own small calls, such as choosing a model, offer no tools. */
function takesUpPrompt({ attributes, status }: Span): boolean {
  if (attributes['gen_ai.operation.name'] === 'user_prompt') return true
  if (status === 'error' || !String(attributes['gen_ai.tool.definitions']).includes('"name"')) return false
  const last = readInput(attributes['gen_ai.input.messages'])?.at(-1)
  return last?.type === 'text' && last.role === 'user'
}

const CONTEXT = /^<session_context>[\s\S]*?<\/session_context>\s*/
/** What the CLI says in the user's name. */
const NUDGE = /^(System: |Please continue\.$)/

function readInput(contents: Json | undefined, system: Part[] = []): Part[] | undefined {
  if (contents === undefined) return undefined
  const parts = (readConversation(structured(contents), 'user') ?? []).flatMap((part): Part | [] => {
    if (part.type !== 'text' || part.role !== 'user') return tidy(part)
    const text = part.text.replace(CONTEXT, '')
    return text ? { ...part, text, role: NUDGE.test(text) ? 'system' : 'user' } : []
  })
  // A nudge belongs to its own turn.
  const asked = parts.findLastIndex((part) => part.type === 'text' && part.role === 'user')
  return [...system, ...parts.filter((part, index) => index > asked || part.type !== 'text' || part.role !== 'system')]
}

/** The chunks of a stream, as contents or as whole responses. */
function readOutput(sent: Json | undefined): Part[] | undefined {
  const chunks = structured(sent)
  if (typeof chunks === 'string') return [{ type: 'text', role: 'assistant', text: chunks }]
  const contents = [chunks]
    .flat()
    .filter(isObject)
    .map((chunk) => [chunk.candidates].flat().find(isObject)?.content ?? chunk)
  const parts: Part[] = []
  for (const part of readConversation(contents, 'assistant') ?? []) {
    const last = parts.at(-1)
    if (part.type === 'text' && last?.type === 'text') last.text += part.text
    else parts.push(tidy(part))
  }
  return contents.length > 0 ? parts : undefined
}

/** An id has the tool's name before it in an output, and not in the history. A result has two wrappers. */
function tidy(part: Part): Part {
  if (part.type === 'text') return part
  const id = bareId(part.id, part.tool)
  if (part.type === 'call') return { ...part, id }
  const { output, error } = objectIn(part.text)
  const text = (payloadText(error ?? output) ?? part.text)
    .replace(/^<untrusted_context>\n([\s\S]*)\n<\/untrusted_context>$/, '$1')
    .replace(PROCESS_GROUP, '')
  // A command that fails is reported as a success.
  const [, printed = '', exitCode = 0] = /^Output: (?:\(empty\))?([\s\S]*)\nExit Code: (-?\d+)$/.exec(text) ?? []
  return { ...part, id, text: unwrapError(text), failed: Boolean(error) || hasCommandFailed(Number(exitCode), printed) }
}

/** It differs from call to call, and would hide that two results are the same. */
const PROCESS_GROUP = /\nProcess Group PGID: \d+$/

/** The error of an MCP tool comes last, as JSON, after the whole call. */
function unwrapError(text: string): string {
  const sent = /^MCP tool [\s\S]* with response: \[([\s\S]*)\]$/.exec(text)?.[1]
  const { content } = objectIn(objectIn(objectIn(sent).functionResponse).response)
  return textAt([content].flat().find(isObject) ?? {}, 'text') ?? text
}

/** A file may well begin like an error. */
function ofTool(tool: string | undefined): SpanFacts {
  return { tool, resultsAreData: tool === 'read_file' || undefined }
}

function bareId(id: string | undefined, tool: string | undefined): string | undefined {
  return id?.startsWith(`${tool}__`) ? id.slice(`${tool}__`.length) : id
}

/** The span's status is OK also when the tool failed. */
function readTool(request: Attributes, outcome: Attributes): SpanFacts {
  const message = { role: 'user', parts: objectIn(outcome.response).responseParts ?? [] }
  const result = readConversation(message, 'user')
    ?.map(tidy)
    .find((part) => part.type === 'result')
  return {
    toolCallId: bareId(textAt(request, 'callId'), textAt(request, 'name')),
    arguments: payloadText(request.args),
    result: result?.text,
    error: outcome.status === 'error' || result?.failed ? '' : undefined,
  }
}

function identityIn({ attributes }: Span): SpanFacts {
  return { agent: AGENT, sessionId: textAt(attributes, 'session.id'), userId: textAt(attributes, 'user.email') }
}

function tellPrompt(by: Span, isCancelled: boolean): Told {
  const input = saying('user', textAt(by.attributes, 'prompt'))
  return {
    by,
    kind: 'agent',
    name: AGENT,
    facts: { ...identityIn(by), input, cutShort: isCancelled ? 'cancelled' : undefined },
  }
}

function tellTool(by: Span): Told {
  const { attributes } = by
  const tool = textAt(attributes, 'function_name')
  const isRejected = attributes.decision === 'reject'
  const error = isRejected ? 'Rejected by the user' : unwrapError(textAt(attributes, 'error.message', 'error') ?? '')
  const facts = {
    ...identityIn(by),
    ...ofTool(tool),
    arguments: payloadText(structured(attributes.function_args)),
    error: String(attributes.success) === 'false' ? error : undefined,
  }
  return { by, kind: 'tool', name: tool, startNs: isRejected ? by.endNs : startOfLogged(by), facts }
}

/** A shorter delay is the CLI's own. */
const MIN_WAIT_NS = 1_000_000_000n

/** A log's duration includes the time that the user took to decide. The tool's span, within its batch's, does not. */
function withWait(tool: Told, spans: Span[]): Told[] {
  const { by } = tool
  const batch = spans.find(({ spanId }) => spanId === by.parentSpanId)
  const runs = inOrderOfTime(spans.filter(({ parentSpanId }) => parentSpanId && parentSpanId === by.parentSpanId))
  if (batch && runs.length === 0 && by.attributes.decision === 'reject') {
    const under = spans.find(({ spanId }) => spanId === batch.parentSpanId)
    return [{ ...tool, under }, tellWait(batch, batch.startNs, batch.endNs)]
  }
  const index = runs.findLastIndex((run) => run.attributes['gen_ai.tool.name'] === tool.name && run.startNs <= by.endNs)
  const [from, to = 0n] = [runs[index - 1]?.endNs ?? startOf(tool), runs[index]?.startNs]
  return to - from >= MIN_WAIT_NS ? [tool, tellWait(by, from, to)] : [tool]
}

/** `by` is the request, unless that is missing. A call that the CLI broke off has no reply. */
type LoggedCall = { by: Span; reply?: Span }

/** A reply names no request, but its duration leads back to one. */
function pairUp(requests: Span[], replies: Span[]): LoggedCall[] {
  const calls: LoggedCall[] = requests.map((by) => ({ by }))
  for (const reply of replies) {
    const distance = ({ by }: LoggedCall): number => Math.abs(Number(by.startNs - startOfLogged(reply)))
    const [call] = calls
      .filter(
        ({ by, reply: had }) => !had && by.startNs <= reply.startNs && by.attributes.role === reply.attributes.role,
      )
      .sort((a, b) => distance(a) - distance(b))
    if (call) call.reply = reply
    else calls.push({ by: reply, reply })
  }
  return calls.sort((a, b) => Number(a.by.startNs - b.by.startNs))
}

function tellModel({ by, reply }: LoggedCall, instructed: Span[]): Told {
  const said = reply?.attributes ?? {}
  const requestModel = textAt(by.attributes, 'model')
  const details = instructed.find(({ parentSpanId }) => parentSpanId && parentSpanId === by.parentSpanId)
  const usage = usageAt(said, USAGE)
  const thoughts = numberAt(said, 'thoughts_token_count') ?? 0
  const error = [textAt(said, 'status_code'), textAt(said, 'error.message', 'error')].filter(Boolean).join(' ')
  const [output, finishReason] = [readOutput(said.response_text), finishReasonOf(said.finish_reasons)]
  const facts: SpanFacts = {
    ...identityIn(by),
    requestModel,
    provider: 'gcp.gen_ai',
    isAside: (textAt(by.attributes, 'role') ?? 'main') !== 'main' || undefined,
    // Thinking is paid for as output, and counted apart.
    usage: usage && { ...usage, outputTokens: (usage.outputTokens ?? 0) + thoughts },
    // It says "stop" of a reply that asks for tools too, which only the reply's text shows.
    finishReason: output || finishReason !== 'stop' ? finishReason : undefined,
    input: readInput(
      by.attributes.request_text,
      readMessages(details?.attributes['gen_ai.system_instructions'], 'system'),
    ),
    output,
    error: reply?.name === 'gemini_cli.api_error' ? error : undefined,
  }
  return {
    by,
    kind: 'model',
    name: chatName(facts),
    startNs: startOfLogged(by),
    endNs: reply?.endNs,
    facts,
  }
}
