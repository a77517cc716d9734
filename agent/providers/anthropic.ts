import Anthropic from '@anthropic-ai/sdk'
import type { Call, Message, Prompt, Reply } from '../harness/provider.ts'
import { type Adapter, type Attempt, BrokenStream, draftOf } from './adapter.ts'
import { SHORTER_HISTORY } from './failures.ts'
import { validArguments, validHistory, validId, validName } from './history.ts'

// Anthropic's Messages API.

type Request = Anthropic.MessageCreateParamsStreaming
type Events = AsyncIterable<Anthropic.RawMessageStreamEvent>
type Block =
  | Anthropic.TextBlockParam
  | Anthropic.ThinkingBlockParam
  | Anthropic.RedactedThinkingBlockParam
  | Anthropic.ToolUseBlockParam
  | Anthropic.ToolResultBlockParam
type Turn = { role: 'user' | 'assistant'; content: Block[] }

/** A reply as it grows, over more than one request if the API pauses it. */
interface Progress {
  blocks: Block[]
  /** As they were written, by their block. */
  calls: Map<Block, Call>
  usage: Reply['usage']
}

const THINKS_BY_DEFAULT = /claude-[a-z]+-([5-9]|\d\d)\b/
const TAKES_EFFORT = /claude-(opus-4-[5-9]|sonnet-4-[6-9]|[a-z]+-([5-9]|\d\d))\b/
const LIMIT_OF_OLDEST_MODELS = 4096
const MAX_PAUSES = 3

export const adapter: Adapter = {
  headers: (key = '') => ({ 'x-api-key': key, 'anthropic-version': '2026-10-21' }),
  extras: {
    effort: /effort|output_config/,
    thinking: /adaptive|\bdisplay\b|^thinking\b|support thinking/,
    eager: /eager_input_streaming/,
    strict: /\bstrict\b/,
    limit: /^max_tokens: \d+ > /,
  },
  staleNative: /signature|(thinking|redacted_thinking)`? blocks?/i,
  ask,
}

async function ask(prompt: Prompt, attempt: Attempt): Promise<Reply> {
  const request = requestOf(prompt, attempt)
  const progress: Progress = { blocks: [], calls: new Map(), usage: null }
  let reason = await stream(request, attempt, progress)
  for (let pauses = 0; reason === 'pause_turn' && pauses < MAX_PAUSES && progress.calls.size === 0; pauses++) {
    const content = nativeOf(progress)
    const soFar: Turn[] = content.length > 0 ? [{ role: 'assistant', content }] : []
    reason = await stream({ ...request, messages: [...request.messages, ...soFar] }, attempt, progress)
  }
  if (reason === 'schema_enforcement_failed') throw new BrokenStream('discarded a reply that did not fit its schema')

  const { blocks, usage } = progress
  const thoughts = blocks.flatMap((block) => (block.type === 'thinking' && block.thinking) || []).join('\n\n')
  const said = { text: textOf(blocks), thoughts, calls: [...progress.calls.values()], usage }
  if (reason === 'refusal') return { ...said, stop: 'refusal' }
  if (reason === 'model_context_window_exceeded')
    return {
      ...said,
      stop: 'overflow',
      error: `${request.model} ran out of context while replying. ${SHORTER_HISTORY}`,
    }
  // Thinking that was cut off has no signature.
  if (reason === 'max_tokens' || (reason === 'pause_turn' && said.calls.length === 0))
    return { ...said, stop: 'length' }
  return { ...said, stop: said.calls.length > 0 ? 'tools' : 'end', native: nativeOf(progress) }
}

async function stream(request: Request, attempt: Attempt, progress: Progress): Promise<Anthropic.StopReason> {
  const { blocks, calls } = progress
  const open = new Map<number, Block>()
  let counts: Partial<Anthropic.MessageDeltaUsage> = {}
  let reason: Anthropic.StopReason | null = null

  // `messages.create` writes to the console for each call to an old model, whatever the log level.
  const events = await clientOf(attempt).post<Events>('/v1/messages', { body: request, stream: true })
  for await (const event of events) {
    if (event.type === 'message_start') counts = event.message.usage ?? {}
    if (event.type === 'message_delta') {
      reason = event.delta.stop_reason ?? reason
      // The counts are totals, and one that is null has not changed.
      counts = { ...counts, ...Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, n]) => n !== null)) }
    }
    if (event.type === 'content_block_start') {
      const block = event.content_block as Block
      open.set(event.index, block)
      blocks.push(block)
      if (block.type === 'tool_use') calls.set(block, { id: validId(block.id), tool: block.name, arguments: '' })
    }
    if (event.type !== 'content_block_delta') continue
    const [block, delta] = [open.get(event.index), event.delta]
    const call = block && calls.get(block)
    if (block?.type === 'thinking' && delta.type === 'thinking_delta') block.thinking += delta.thinking
    if (block?.type === 'thinking' && delta.type === 'signature_delta') block.signature = delta.signature
    if (block?.type === 'text' && delta.type === 'text_delta') block.text += delta.text
    if (call && delta.type === 'input_json_delta') call.arguments += delta.partial_json
    if (call || block?.type === 'text') attempt.onDraft(draftOf({ text: textOf(blocks), calls: [...calls.values()] }))
  }
  if (!reason) throw new BrokenStream()

  for (const [block, call] of calls) if (block.type === 'tool_use') call.arguments ||= JSON.stringify(block.input ?? {})
  progress.usage = addUsage(progress.usage, counts)
  return reason
}

/** Every option that the SDK would look for in the environment is given. The real key is added by `fetch`. */
function clientOf({ endpoint, fetch }: Attempt): Anthropic {
  return new Anthropic({
    baseURL: endpoint.baseUrl,
    apiKey: 'unused',
    authToken: null,
    webhookKey: null,
    logLevel: 'off',
    openTelemetry: false,
    maxRetries: 0,
    fetch,
  })
}

function requestOf({ system, messages, tools, maxOutputTokens, cacheKey }: Prompt, attempt: Attempt): Request {
  const { model } = attempt.endpoint
  const takes = (extra: string): boolean => !attempt.without.has(extra)
  const instructions = system.trim() ? [{ type: 'text' as const, text: system.toWellFormed() }] : []
  const turns = turnsOf(validHistory(messages))
  // One breakpoint serves all chats, and the last is written for the next call. The one between is where the call
  // before this one wrote, since the API looks back only 20 blocks for it.
  const asked = turns.filter(({ role }) => role === 'user').map(({ content }) => content)
  for (const blocks of cacheKey ? [instructions, ...asked.slice(-2)] : [])
    Object.assign(blocks.at(-1) ?? {}, { cache_control: { type: 'ephemeral' } })

  return {
    model,
    stream: true,
    max_tokens: takes('limit') ? maxOutputTokens : Math.min(maxOutputTokens, LIMIT_OF_OLDEST_MODELS),
    messages: turns,
    ...(instructions.length > 0 && { system: instructions }),
    ...(takes('effort') && TAKES_EFFORT.test(model) && { output_config: { effort: 'low' } }),
    // These models write their notes between calls as thinking, whose text is otherwise left out.
    ...(takes('thinking') &&
      THINKS_BY_DEFAULT.test(model) && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: 'object' },
        ...(takes('strict') && { strict: false }),
        // An answer is an argument, and would otherwise arrive all at once.
        ...(takes('eager') && { eager_input_streaming: true }),
      })),
    }),
  }
}

function turnsOf(history: Message[]): Turn[] {
  const turns: Turn[] = []
  for (const message of history) {
    const [last, role] = [turns.at(-1), message.role === 'assistant' ? message.role : ('user' as const)]
    if (last?.role === role) last.content.push(...blocksOf(message))
    else turns.push({ role, content: [...blocksOf(message)] })
  }
  return turns
}

function blocksOf(message: Message): Block[] {
  const { text } = message
  if (message.role === 'user') return [{ type: 'text', text }]
  if (message.role === 'tool')
    return [{ type: 'tool_result', tool_use_id: message.callId, content: text, is_error: message.failed }]
  if (message.native) return message.native as Block[]
  return [...(text ? [{ type: 'text' as const, text }] : []), ...message.calls.map(toolUseOf)]
}

function toolUseOf({ id, tool, arguments: given }: Call): Block {
  return { type: 'tool_use', id, name: validName(tool), input: JSON.parse(validArguments(given)) }
}

/** The blocks in their order, with the thinking untouched and nothing that the API would refuse. */
function nativeOf({ blocks, calls }: Progress): Block[] {
  return blocks.flatMap((block): Block | [] => {
    const call = calls.get(block)
    if (call) return toolUseOf(call)
    if (block.type === 'text') return block.text.trim() ? { type: 'text', text: block.text.toWellFormed() } : []
    return block.type === 'thinking' && !block.signature ? [] : block
  })
}

function textOf(blocks: Block[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')
}

function addUsage(before: Reply['usage'], counts: Partial<Anthropic.MessageDeltaUsage>): Reply['usage'] {
  const [cacheRead, cacheWrite] = [counts.cache_read_input_tokens ?? 0, counts.cache_creation_input_tokens ?? 0]
  const input = (counts.input_tokens ?? 0) + cacheRead + cacheWrite
  if (input === 0) return before
  return {
    input: input + (before?.input ?? 0),
    cacheRead: cacheRead + (before?.cacheRead ?? 0),
    cacheWrite: cacheWrite + (before?.cacheWrite ?? 0),
    output: (counts.output_tokens ?? 0) + (before?.output ?? 0),
  }
}
