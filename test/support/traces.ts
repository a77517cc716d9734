import { assembleTurn } from '../../collector/assembly/turn.ts'
import { readRequest } from '../../collector/otlp/decode.ts'
import { createPricer } from '../../collector/prices.ts'

// Builds OTLP/JSON. Times are in milliseconds after T0.

export const T0 = Date.UTC(2026, 11, 1)

export const traceIdOf = (number: number) => number.toString(16).padStart(32, '0')
export const spanIdOf = (number: number) => number.toString(16).padStart(16, '0')
const nanos = (ms: number) => String(BigInt(Math.round((T0 + ms) * 1000)) * 1000n)

function anyValue(value) {
  if (typeof value === 'number') return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value }
  if (typeof value === 'boolean') return { boolValue: value }
  return { stringValue: typeof value === 'string' ? value : JSON.stringify(value) }
}

/** Objects and arrays are sent as JSON text, as most senders do. */
export function keyValues(attributes) {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ key, value: anyValue(value) }))
}

export function span({
  trace = 1,
  id,
  parent,
  name = 'span',
  start = 0,
  end = start + 10,
  error,
  attributes = {},
  ...rest
}) {
  return {
    traceId: traceIdOf(trace),
    spanId: spanIdOf(id),
    parentSpanId: parent ? spanIdOf(parent) : '',
    name,
    startTimeUnixNano: nanos(start),
    endTimeUnixNano: nanos(end),
    status: error === undefined ? {} : { code: 2, message: error },
    attributes: keyValues(attributes),
    ...rest,
  }
}

export function request(spans, resource = {}) {
  const attributes = keyValues({ 'service.name': 'shop', ...resource })
  return { resourceSpans: [{ resource: { attributes }, scopeSpans: [{ scope: { name: 'test' }, spans }] }] }
}

export function assemble(spans, { quiet = true, prices = {} } = {}) {
  const decoded = readRequest(request(spans))
  if (decoded.rejections.length > 0) throw new Error(decoded.rejections.join('\n'))
  return assembleTurn({ spans: decoded.spans, quiet }, createPricer(prices))
}

export const text = (role, content) => ({ role, parts: [{ type: 'text', content }] })

// The steps of a scripted agent.

/** The model asks for a tool, and the tool runs. Options: `error`, `ms`, `inside` (steps of a sub-agent). */
export const call = (tool, args, result, options = {}) => ({ calls: [{ tool, args, result, ...options }] })
export const fail = (tool, args, error, options = {}) => call(tool, args, undefined, { error, ...options })
/** One model call asks for all of these, and they run side by side. */
export const together = (...steps) => ({ calls: steps.flatMap((step) => step.calls) })
/** The model replies. Options, which any step takes: `modelMs`, `modelError`, `finish`, `attributes`. */
export const say = (reply, options = {}) => ({ reply, ...options })
export const user = (message, afterMs = 0) => ({ message, afterMs })
export const idle = (afterMs) => ({ afterMs })
export const times = (count, stepOf) => Array.from({ length: count }, (_, index) => stepOf(index)).flat()

/** The spans of one turn in the GenAI conventions. Each model call has 100 input and 20 output tokens. */
export function agentTurn(steps, options = {}) {
  const { trace = 1, start = 0, root = true, toolSpans = true, content = true, session, userId, attributes } = options
  const spans = []
  let nextId = 1
  let now = start

  function run(script, { agent, parent, question }) {
    const id = nextId++
    const began = now
    const history = [text('user', question)]
    for (const step of script) {
      now += step.afterMs ?? 0
      if (step.message) history.push(text('user', step.message))
      if (!step.calls && !('reply' in step)) continue
      const calls = (step.calls ?? []).map((one, index) => ({ ...one, callId: `call_${nextId}_${index}` }))
      const asked = calls.map(({ callId, tool, args }) => ({
        type: 'tool_call',
        id: callId,
        name: tool,
        arguments: args,
      }))
      const output = step.calls ? { role: 'assistant', parts: asked } : text('assistant', step.reply)
      const answered = step.modelError === undefined
      const end = now + (step.modelMs ?? 100)
      const model = {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': 'anthropic',
        'gen_ai.request.model': 'claude-haiku-4-5',
        'gen_ai.usage.input_tokens': answered ? 100 : undefined,
        'gen_ai.usage.output_tokens': answered ? 20 : undefined,
        'gen_ai.response.finish_reasons': step.finish && [step.finish],
        'gen_ai.input.messages': content ? history : undefined,
        'gen_ai.output.messages': content && answered ? [output] : undefined,
        ...options.modelAttributes,
        ...step.attributes,
      }
      spans.push(
        span({
          trace,
          id: nextId++,
          parent: id,
          name: 'chat',
          start: now,
          end,
          error: step.modelError,
          attributes: model,
        }),
      )
      now = end
      if (answered) history.push(output)
      now = Math.max(now, ...calls.map((one) => runTool(one, id, end)))
      for (const { callId, result, error } of calls) {
        const response = error === undefined ? result : `Error: ${error}`
        history.push({ role: 'tool', parts: [{ type: 'tool_call_response', id: callId, response }] })
      }
    }
    const identity = parent ? {} : { 'gen_ai.conversation.id': session, 'user.id': userId, ...attributes }
    const own = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': agent, ...identity }
    if (root || parent)
      spans.push(span({ trace, id, parent, name: `invoke_agent ${agent}`, start: began, end: now, attributes: own }))
  }

  function runTool({ callId, tool, args, result, error, ms = 50, inside }, parent, began) {
    const id = nextId++
    now = began
    if (inside) run(inside, { agent: tool, parent: id, question: JSON.stringify(args) })
    const end = inside ? now : began + ms
    const own = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.call.id': callId,
      'gen_ai.tool.call.arguments': content ? args : undefined,
      'gen_ai.tool.call.result': content ? result : undefined,
    }
    if (toolSpans)
      spans.push(span({ trace, id, parent, name: `execute_tool ${tool}`, start: began, end, error, attributes: own }))
    return end
  }

  run(steps, { agent: options.agent ?? 'helper', question: options.question ?? 'Can you help?' })
  return spans
}
