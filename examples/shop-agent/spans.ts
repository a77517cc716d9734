// The agent's three spans, in OpenTelemetry's GenAI conventions: invoke_agent, and under it chat and execute_tool.
import { type Attributes, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api'
import type { Clock } from './clock.ts'
import { type Model, type Prompt, type Reply, type ToolCall, textMessage } from './model.ts'

export function traceTurn(
  clock: Clock,
  turn: { agent: string; conversationId: string; userId: string; question: string },
  run: () => Promise<string>,
): Promise<{ text: string; traceId: string }> {
  const attributes = {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': turn.agent,
    'gen_ai.conversation.id': turn.conversationId,
    'user.id': turn.userId,
    'gen_ai.input.messages': JSON.stringify([textMessage('user', turn.question)]),
  }
  return inSpan(clock, `invoke_agent ${turn.agent}`, { kind: SpanKind.INTERNAL, attributes }, async (span) => {
    const text = await run()
    span.setAttribute('gen_ai.output.messages', JSON.stringify([textMessage('assistant', text)]))
    return { text, traceId: span.spanContext().traceId }
  })
}

export function traceModelCall(clock: Clock, model: Model, prompt: Prompt): Promise<Reply> {
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': model.provider,
    'gen_ai.request.model': model.name,
    'gen_ai.request.max_tokens': prompt.maxTokens,
    'gen_ai.system_instructions': JSON.stringify([{ type: 'text', content: prompt.instructions }]),
    'gen_ai.tool.definitions': JSON.stringify(prompt.tools),
    'gen_ai.input.messages': JSON.stringify(prompt.messages),
  }
  return inSpan(clock, `chat ${model.name}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
    const reply = await model.respond(prompt)
    span.setAttributes({
      'gen_ai.response.id': reply.id,
      'gen_ai.response.model': reply.model,
      'gen_ai.response.finish_reasons': [reply.finishReason],
      'gen_ai.output.messages': JSON.stringify([{ ...reply.message, finish_reason: reply.finishReason }]),
      'gen_ai.usage.input_tokens': reply.usage.input,
      'gen_ai.usage.cache_read.input_tokens': reply.usage.cacheRead,
      'gen_ai.usage.cache_creation.input_tokens': reply.usage.cacheWrite,
      'gen_ai.usage.output_tokens': reply.usage.output,
    })
    return reply
  })
}

export function traceToolCall(clock: Clock, call: ToolCall, run: () => Promise<unknown>): Promise<unknown> {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': call.name,
    'gen_ai.tool.type': 'function',
    'gen_ai.tool.call.id': call.id,
    'gen_ai.tool.call.arguments': JSON.stringify(call.arguments),
  }
  return inSpan(clock, `execute_tool ${call.name}`, { kind: SpanKind.INTERNAL, attributes }, async (span) => {
    const result = await run()
    span.setAttribute('gen_ai.tool.call.result', JSON.stringify(result))
    return result
  })
}

/** Times are explicit only because the demo's clock is simulated. On a real clock, leave them out. */
function inSpan<Result>(
  clock: Clock,
  name: string,
  options: { kind: SpanKind; attributes: Attributes },
  work: (span: Span) => Promise<Result>,
): Promise<Result> {
  return trace.getTracer('shop-agent').startActiveSpan(name, { ...options, startTime: clock.now() }, async (span) => {
    try {
      const result = await work(span)
      span.setStatus({ code: SpanStatusCode.OK })
      return result
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown))
      span.setAttribute('error.type', error.name)
      span.setStatus({ code: SpanStatusCode.ERROR, message: error.message })
      throw error
    } finally {
      span.end(clock.now())
    }
  })
}
