import type { OpenAI } from 'openai'
import { stableId } from '../../store/ids.ts'
import type { Call, Message, Prompt, Reply } from '../harness/provider.ts'
import { type Adapter, type Attempt, BrokenStream, draftOf } from './adapter.ts'
import { validHistory, validId, validName } from './history.ts'
import { bearer, openAiClient } from './openai-client.ts'
import { serverErrorOf } from './transport.ts'

// OpenAI's Responses API, with nothing stored on its side.

type Request = OpenAI.Responses.ResponseCreateParamsStreaming
type InputItem = OpenAI.Responses.ResponseInputItem
type OutputItem = OpenAI.Responses.ResponseOutputItem

/** Of the models that reason, those named `chat` and `pro` have no low effort. */
const TAKES_EFFORT = /^(o[3-9]|o1(?!-(mini|preview))|gpt-([5-9]|[12]\d))(?!.*-(chat|pro))/
const PAYS_FOR_CACHE_WRITES = /^gpt-(5\.([6-9]|\d\d)|[6-9]|[12]\d)/
const LOWEST_LIMIT = 16

export const adapter: Adapter = {
  headers: bearer,
  extras: {
    effort: /effort|'low' is not supported|parameter:? .?reasoning/i,
    cache: /prompt_cache/,
    limit: /max_output_tokens/,
  },
  staleNative: /encrypted.content|item .*\brs_|reasoning.? item/i,
  ask,
}

async function ask(prompt: Prompt, attempt: Attempt): Promise<Reply> {
  const draft = { text: '', calls: new Map<number, Call>() }
  const done: OutputItem[] = []

  for await (const event of await openAiClient(attempt).responses.create(requestOf(prompt, attempt))) {
    switch (event.type) {
      case 'response.output_item.added':
        if (event.item.type === 'function_call') draft.calls.set(event.output_index, callOf(event.item))
        continue
      case 'response.output_text.delta':
        draft.text += event.delta
        break
      case 'response.function_call_arguments.delta': {
        const call = draft.calls.get(event.output_index)
        if (call) call.arguments += event.delta
        break
      }
      // Only here is the encrypted reasoning whole.
      case 'response.output_item.done':
        done.push(event.item)
        continue
      case 'response.completed':
      case 'response.incomplete':
        return replyOf(event.response, done.length > 0 ? done : (event.response.output ?? []), draft.text)
      case 'response.failed':
        throw serverErrorOf(event.response.error)
      case 'error':
        throw serverErrorOf(event)
      default:
        continue
    }
    attempt.onDraft(draftOf({ text: draft.text, calls: [...draft.calls.values()] }))
  }
  throw new BrokenStream()
}

function requestOf({ system, messages, tools, maxOutputTokens, cacheKey }: Prompt, attempt: Attempt): Request {
  const { model } = attempt.endpoint
  const takes = (extra: string): boolean => !attempt.without.has(extra)
  return {
    model,
    stream: true,
    store: false,
    input: validHistory(messages).flatMap(itemsOf),
    ...(system.trim() && { instructions: system.toWellFormed() }),
    ...(takes('limit') && { max_output_tokens: Math.max(LOWEST_LIMIT, maxOutputTokens) }),
    ...(takes('effort') && TAKES_EFFORT.test(model) && { reasoning: { effort: 'low' } }),
    ...(takes('cache') && cachingOf(model, cacheKey)),
    // Left unset, `strict` is true, and the model fills each optional argument with an empty value.
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })) }),
  }
}

/** The API's own breakpoint is on the newest item, which suits a prompt that the next one extends. */
function cachingOf(model: string, cacheKey: string | undefined): Partial<Request> {
  if (cacheKey) return { prompt_cache_key: stableId(cacheKey) }
  return PAYS_FOR_CACHE_WRITES.test(model) ? { prompt_cache_options: { mode: 'explicit' } } : {}
}

function itemsOf(message: Message): InputItem[] {
  const { text } = message
  if (message.role === 'user') return [{ role: 'user', content: text }]
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: text }]
  if (message.native) return message.native as InputItem[]
  // With an item's own id, the API would ask for the reasoning that came with it.
  const calls = message.calls.map(
    ({ id, tool, arguments: given }): InputItem => ({
      type: 'function_call',
      call_id: id,
      name: tool,
      arguments: given,
    }),
  )
  return [...(text ? [{ role: 'assistant' as const, content: text }] : []), ...calls]
}

function callOf({ call_id, name, arguments: given }: OpenAI.Responses.ResponseFunctionToolCall): Call {
  return { id: validId(call_id), tool: name, arguments: given ?? '' }
}

function replyOf(response: OpenAI.Responses.Response, items: OutputItem[], streamed: string): Reply {
  const parts = items.flatMap((item) => (item.type === 'message' ? item.content : []))
  const reasoning = items.filter((item) => item.type === 'reasoning')
  const thoughts = reasoning.flatMap(({ summary, content }) => [...(summary ?? []), ...(content ?? [])])
  const said = {
    text: parts.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('') || streamed,
    thoughts: thoughts.map(({ text }) => text).join('\n\n'),
    calls: items.filter((item) => item.type === 'function_call').map(callOf),
    usage: usageOf(response.usage),
  }
  if (response.incomplete_details?.reason === 'content_filter' || parts.some(({ type }) => type === 'refusal'))
    return { ...said, stop: 'refusal' }
  if (response.status === 'incomplete') return { ...said, stop: 'length' }

  // The API cannot look up reasoning that it did not store, and refuses reasoning that led to nothing.
  const canReplay = reasoning.every((item) => item.encrypted_content) && items.at(-1)?.type !== 'reasoning'
  const native = items.map((item) =>
    item.type === 'function_call' ? { ...item, call_id: validId(item.call_id), name: validName(item.name) } : item,
  )
  return { ...said, stop: said.calls.length > 0 ? 'tools' : 'end', native: canReplay && items[0] ? native : undefined }
}

function usageOf(usage: OpenAI.Responses.ResponseUsage | undefined): Reply['usage'] {
  if (!usage?.input_tokens) return null
  return {
    input: usage.input_tokens,
    cacheRead: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWrite: usage.input_tokens_details?.cache_write_tokens ?? 0,
    output: usage.output_tokens ?? 0,
  }
}
