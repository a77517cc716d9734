import { randomUUID } from 'node:crypto'
import type { OpenAI } from 'openai'
import type { Call, Message, Prompt, Reply } from '../harness/provider.ts'
import { type Adapter, type Attempt, BrokenStream, draftOf } from './adapter.ts'
import { warningOf } from './cut-prompt.ts'
import { forGrammar } from './grammar.ts'
import { validHistory } from './history.ts'
import { bearer, openAiClient } from './openai-client.ts'

// Chat Completions, as Ollama, llama.cpp, vLLM and gateways really speak it.

type Request = OpenAI.ChatCompletionCreateParamsStreaming
type Fragment = Partial<OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown }
type Reasoning = { reasoning?: string; reasoning_content?: string }
type OpenCall = Call & { index: number | undefined; extra?: unknown }

/** Reasoning under the name that this server gave it, and what it attached to each call, such as a signature. */
interface Native {
  reasoning: Reasoning
  extras: unknown[]
}

export const adapter: Adapter = {
  headers: bearer,
  extras: {
    usage: /stream_options|include_usage/,
    strict: /\bstrict\b/,
    max_tokens: /use .?max_completion_tokens/i,
    limit: /max_(completion_)?tokens.{0,40}(too large|must be (less|at most)|valid range)/,
    reasoning: /\breasoning(_content)?\b.{0,80}(unsupported|not (permitted|allowed|supported))/is,
  },
  staleNative: /signature/i,
  ask,
}

async function ask(prompt: Prompt, attempt: Attempt): Promise<Reply> {
  const request = requestOf(prompt, attempt)
  const calls: OpenCall[] = []
  const reasoning: Reasoning = {}
  let [content, refusal, finish] = ['', '', '']
  let usage: Reply['usage'] = null

  for await (const chunk of await openAiClient(attempt).chat.completions.create(request)) {
    usage = usageOf(chunk.usage) ?? usage
    const choice = chunk.choices?.[0]
    finish = choice?.finish_reason || finish
    const delta: (OpenAI.ChatCompletionChunk.Choice.Delta & Reasoning) | undefined = choice?.delta
    if (!delta) continue
    content += delta.content ?? ''
    refusal += delta.refusal ?? ''
    for (const field of ['reasoning', 'reasoning_content'] as const)
      if (delta[field]) reasoning[field] = (reasoning[field] ?? '') + delta[field]
    for (const fragment of delta.tool_calls ?? []) addFragment(calls, fragment)
    if (delta.content || delta.tool_calls) attempt.onDraft(draftOf({ text: splitThinking(content).text, calls }))
  }
  // The SDK's iterator ends quietly when a stream does.
  if (!finish || finish === 'error' || finish === 'abort') throw new BrokenStream()

  const { text, thinking } = splitThinking(content)
  const native: Native = { reasoning, extras: calls.map(({ extra }) => extra ?? null) }
  const thoughts = reasoning.reasoning_content ?? reasoning.reasoning
  return {
    text: text || refusal,
    thoughts: thoughts ?? thinking,
    calls: calls.map(({ id, tool, arguments: given }) => ({
      id: id || `call_${randomUUID().replaceAll('-', '')}`,
      tool,
      arguments: given,
    })),
    stop: stopOf(refusal ? 'content_filter' : finish, calls),
    usage,
    warning: warningOf(prompt, usage),
    native: calls.length > 0 && (thoughts || native.extras.some(Boolean)) ? native : undefined,
  }
}

function requestOf({ system, messages, tools, maxOutputTokens }: Prompt, { endpoint, without }: Attempt): Request {
  const strict = without.has('strict') ? {} : { strict: false }
  return {
    model: endpoint.model,
    stream: true,
    messages: [
      ...(system.trim() ? [{ role: 'system' as const, content: system.toWellFormed() }] : []),
      ...messagesOf(validHistory(messages), !without.has('reasoning')),
    ],
    // Ollama reads only the older name.
    ...(!without.has('limit') && {
      [without.has('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: maxOutputTokens,
    }),
    ...(!without.has('usage') && { stream_options: { include_usage: true } }),
    ...(tools.length > 0 && {
      tools: tools.map((tool) => ({
        type: 'function',
        function: { ...tool, parameters: forGrammar(tool.parameters), ...strict },
      })),
    }),
  }
}

/** Many chat templates insist that the user and the assistant take turns, so neighbours are joined. */
function messagesOf(history: Message[], withReasoning: boolean): Request['messages'] {
  const sent: Request['messages'] = []
  for (const message of history) {
    const last = sent.at(-1)
    if (message.role === 'tool') {
      sent.push({ role: 'tool', tool_call_id: message.callId, content: message.text })
    } else if (message.role === 'user') {
      if (last?.role !== 'user') sent.push({ role: 'user', content: message.text })
      else {
        const earlier =
          typeof last.content === 'string' ? [{ type: 'text' as const, text: last.content }] : last.content
        last.content = [...earlier, { type: 'text', text: message.text }]
      }
    } else {
      const native = message.native as Native | undefined
      const calls = message.calls.map(({ id, tool, arguments: given }, index) => ({
        id,
        type: 'function' as const,
        function: { name: tool, arguments: given },
        extra_content: native?.extras[index] ?? undefined,
      }))
      const earlier = last?.role === 'assistant' ? sent.pop()?.content : ''
      sent.push({
        role: 'assistant',
        content: [earlier, message.text].filter(Boolean).join('\n\n'),
        ...(calls.length > 0 && { tool_calls: calls }),
        ...(withReasoning && native?.reasoning),
      })
    }
  }
  return sent
}

/** Servers leave out the index or the id, or give every call the same, so either one being new starts a call. */
function addFragment(calls: OpenCall[], { id, index, function: part, extra_content }: Fragment): void {
  const given = typeof part?.arguments === 'object' && part.arguments ? JSON.stringify(part.arguments) : part?.arguments
  let call = calls.findLast((open) => (!id || open.id === id) && (index == null || open.index === index))
  const isAnother = part?.name && call?.tool && given?.trimStart().startsWith('{') && isWhole(call.arguments)
  if (!call || isAnother) {
    call = { id: id ?? '', index, tool: '', arguments: '' }
    calls.push(call)
  }
  call.tool ||= part?.name ?? ''
  call.arguments += given ?? ''
  call.extra ??= extra_content
}

function isWhole(json: string): boolean {
  try {
    JSON.parse(json)
    return true
  } catch {
    return false
  }
}

/** A server with no reasoning parser leaves the model's tags in the text. */
function splitThinking(content: string): { text: string; thinking: string } {
  const [whole = '', thinking = ''] = /^\s*<think>(.*?)(?:<\/think>\s*|$)/s.exec(content) ?? []
  return { text: content.slice(whole.length), thinking: thinking.trim() }
}

/** Some servers say `stop` although tools were called. */
function stopOf(finish: string, calls: Call[]): Reply['stop'] {
  if (finish === 'length' || finish === 'model_length') return 'length'
  if (finish === 'content_filter') return 'refusal'
  return calls.length > 0 ? 'tools' : 'end'
}

function usageOf(usage: OpenAI.CompletionUsage | null | undefined): Reply['usage'] {
  if (!usage?.prompt_tokens) return null
  const details = usage.prompt_tokens_details
  return {
    input: usage.prompt_tokens,
    cacheRead: details?.cached_tokens ?? 0,
    cacheWrite: details?.cache_write_tokens ?? 0,
    output: usage.completion_tokens ?? 0,
  }
}
