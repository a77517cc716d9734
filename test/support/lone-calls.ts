import { span, text } from './traces.ts'

// A model client with no span around it: each call is a trace, and carries the conversation so far.

export const asks = (tool, args, id) => ({
  role: 'assistant',
  parts: [{ type: 'tool_call', id, name: tool, arguments: args }],
})
export const gives = (response, id) => ({ role: 'tool', parts: [{ type: 'tool_call_response', id, response }] })

export function loneCall(trace, start, input, output, { error = undefined, ...attributes } = {}) {
  return span({
    trace,
    id: trace,
    name: 'chat',
    start,
    end: start + 50,
    error,
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'gpt-4o-mini',
      'gen_ai.usage.input_tokens': 100,
      'gen_ai.usage.output_tokens': 20,
      'gen_ai.input.messages': input,
      'gen_ai.output.messages': output && [output],
      ...attributes,
    },
  })
}

/**
 * The calls of a conversation, in traces numbered from `first`, 100 ms apart. A turn is the user's words, the tools that
 * are called as `[tool, arguments, result]`, and the answer. `send` is what the application makes of the history.
 */
export function conversation(
  turns,
  { first = 1, start = 0, idOf = (n) => `call_${n}`, send = (all) => all, ...attributes } = {},
) {
  const history = [text('system', 'You run a shop.')]
  const spans = []
  const reply = (output) => {
    const at = spans.length
    spans.push(loneCall(first + at, start + at * 100, send([...history], at), output, attributes))
    history.push(output)
  }
  for (const [question, ...rest] of turns) {
    history.push(text('user', question))
    for (const step of rest) {
      if (typeof step === 'string') reply(text('assistant', step))
      else {
        const id = idOf(spans.length)
        reply(asks(step[0], step[1], id))
        history.push(gives(step[2], id))
      }
    }
  }
  return spans
}
