export type Values = Record<string, string | number>

export type Message =
  | { role: 'system' | 'user' | 'assistant'; text: string }
  | { role: 'assistant'; call: ToolUse }
  | { role: 'tool'; call: ToolUse }

export interface ToolUse {
  id: string
  tool: string
  arguments: string
  result: string
}

export interface Exchange {
  model: string
  input: Message[]
  output: Message
  tokens: [input: number, output: number]
}

/** The attributes of each kind of span, in one convention. */
export interface Dialect {
  agent(name: string, session: string, user: string): Values
  model(exchange: Exchange): Values
  tool(call: ToolUse): Values
}

function withParts(message: Message): object {
  const { role } = message
  if ('text' in message) return { role, parts: [{ type: 'text', content: message.text }] }
  const { id, tool: name, result: response } = message.call
  const asked = { type: 'tool_call', id, name, arguments: JSON.parse(message.call.arguments) }
  return { role, parts: [role === 'tool' ? { type: 'tool_call_response', id, response } : asked] }
}

function flattened(prefix: string, messages: Message[]): Values {
  const pairs = messages.flatMap((message, index) => {
    const call = 'tool_calls.0.tool_call'
    const fields =
      'text' in message
        ? { content: message.text }
        : message.role === 'tool'
          ? { content: message.call.result, tool_call_id: message.call.id }
          : {
              [`${call}.id`]: message.call.id,
              [`${call}.function.name`]: message.call.tool,
              [`${call}.function.arguments`]: message.call.arguments,
            }
    return Object.entries({ role: message.role, ...fields }).map(([key, value]) => [
      `${prefix}.${index}.message.${key}`,
      value,
    ])
  })
  return Object.fromEntries(pairs)
}

export const DIALECTS = {
  /** OpenTelemetry's GenAI conventions, with all of a call's messages in one JSON string. */
  json: {
    agent: (name, session, user) => ({
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': name,
      'gen_ai.conversation.id': session,
      'user.id': user,
    }),
    model: ({ model, input, output, tokens }) => ({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': model,
      'gen_ai.response.model': model,
      'gen_ai.request.max_tokens': 1024,
      'server.address': 'api.openai.com',
      'server.port': 443,
      'gen_ai.usage.cache_read.input_tokens': Math.floor(tokens[0] / 2),
      'gen_ai.usage.input_tokens': tokens[0],
      'gen_ai.usage.output_tokens': tokens[1],
      'gen_ai.input.messages': JSON.stringify(input.map(withParts)),
      'gen_ai.output.messages': JSON.stringify([withParts(output)]),
    }),
    tool: (call) => ({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': call.tool,
      'gen_ai.tool.call.id': call.id,
      'gen_ai.tool.call.arguments': call.arguments,
      'gen_ai.tool.call.result': call.result,
    }),
  },
  /** OpenInference, with one attribute for each field of each message. */
  flat: {
    agent: (name, session, user) => ({
      'openinference.span.kind': 'AGENT',
      'agent.name': name,
      'session.id': session,
      'user.id': user,
    }),
    model: ({ model, input, output, tokens }) => ({
      'openinference.span.kind': 'LLM',
      'llm.system': 'openai',
      'llm.model_name': model,
      'llm.provider': 'openai',
      'llm.invocation_parameters': JSON.stringify({ model, max_tokens: 1024 }),
      'llm.token_count.total': tokens[0] + tokens[1],
      'llm.token_count.prompt_details.cache_read': Math.floor(tokens[0] / 2),
      'llm.token_count.prompt': tokens[0],
      'llm.token_count.completion': tokens[1],
      ...flattened('llm.input_messages', input),
      ...flattened('llm.output_messages', [output]),
    }),
    tool: (call) => ({
      'openinference.span.kind': 'TOOL',
      'tool.name': call.tool,
      'tool.id': call.id,
      'input.value': call.arguments,
      'output.value': call.result,
    }),
  },
} satisfies Record<string, Dialect>
