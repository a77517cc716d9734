import type { SeenRequest } from '../script.ts'
import {
  argumentsOf,
  createLedger,
  demand,
  demandOnly,
  demandStrict,
  demandTools,
  looksFailed,
  openAiError,
  pieces,
  tokensIn,
  type WireFormat,
} from './format.ts'

const PARAMETERS = [
  'model',
  'messages',
  'tools',
  'tool_choice',
  'stream',
  'stream_options',
  'max_tokens',
  'max_completion_tokens',
]

/** Holds a request to what the strictest compatible servers and chat templates take. */
function read(body) {
  demandOnly(body, PARAMETERS, 'request')
  demand([undefined, 'auto'].includes(body.tool_choice), 'tool_choice cannot be forced')
  demand(body.tools?.length !== 0, 'tools: must not be an empty list')
  const tools = (body.tools ?? []).map((tool) => tool.function)
  demandTools(tools.map(({ name, parameters }) => ({ name, schema: parameters })))
  // llama.cpp makes a grammar of the schemas, and takes neither a long repetition nor every escape of a pattern.
  const tooMuch = /"max(Length|Items)":([2-9]\d{3}|\d{5})|"pattern":"[^"]*\\[dws]/
  demand(!tooMuch.test(JSON.stringify(tools)), 'Failed to initialize samplers: failed to parse grammar')
  for (const tool of tools) if ('strict' in tool) demandStrict(tool)

  const hasSystem = body.messages[0]?.role === 'system'
  const messages = body.messages.slice(hasSystem ? 1 : 0)
  demand(messages[0]?.role === 'user', 'the conversation must begin with a user message')
  const ledger = createLedger()
  const parts: SeenRequest['parts'] = []
  for (const [index, { role, content, tool_calls: calls, tool_call_id }] of messages.entries()) {
    demand(['user', 'assistant', 'tool'].includes(role), 'a system message must be at the beginning')
    const texts = Array.isArray(content) ? content.map(({ text }) => text) : content ? [content] : []
    demand(texts.length > 0 || calls, `messages.${index}: content must not be empty`)
    if (role === 'tool') {
      parts.push({ role: 'result', text: content, tool: ledger.result(tool_call_id), failed: looksFailed(content) })
      continue
    }
    ledger.settled()
    demand(messages[index - 1]?.role !== role, 'conversation roles must alternate')
    demand(calls?.length !== 0, `messages.${index}: tool_calls must not be an empty list`)
    parts.push(...texts.map((text) => ({ role, text })))
    for (const { id, function: call } of calls ?? []) {
      demand(id && id.length <= 40, `messages.${index}: a call's id must have 1 to 40 characters`)
      demand(isJsonObject(call.arguments), `messages.${index}: failed to parse tool call arguments as JSON`)
      ledger.call(id, call.name)
      parts.push({ role: 'call', text: call.arguments, tool: call.name })
    }
  }
  ledger.settled()
  return {
    model: body.model,
    system: hasSystem ? body.messages[0].content : '',
    parts,
    tools: tools.map(({ name }) => name),
  }
}

function isJsonObject(text: string) {
  try {
    return JSON.parse(text).constructor === Object
  } catch {
    return false
  }
}

export const chunk = (delta: object, finish_reason: string | null = null) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion.chunk',
  choices: [{ index: 0, delta, finish_reason }],
})

export function chatCompletions(): WireFormat {
  let made = 0
  let last: unknown[] = []

  /** As in llama.cpp, what the last prompt began with is still in memory. */
  function cached(blocks: unknown[]) {
    const differsAt = blocks.findIndex((block, index) => JSON.stringify(block) !== JSON.stringify(last[index]))
    last = blocks
    const same = differsAt < 0 ? blocks : blocks.slice(0, differsAt)
    return same.length > 1 ? tokensIn(same) : 0
  }

  return {
    path: '/v1/chat/completions',
    env: (url, key) => ({ TRACEHOUND_MODEL: 'compatible:scripted', OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key }),
    keyOf: (headers) => headers.authorization?.replace('Bearer ', ''),
    namesEvents: false,
    isContent: ({ choices: [choice] }) =>
      Boolean(choice?.delta.content || choice?.delta.tool_calls?.[0].function.arguments),
    error: openAiError,
    read,
    events({ text, calls = [], stop, usage }, body) {
      const blocks = [body.tools ?? [], ...body.messages]
      const { input, output } = usage ?? { input: tokensIn(blocks), output: tokensIn([text, calls]) }
      const counts = {
        prompt_tokens: input,
        completion_tokens: output,
        prompt_tokens_details: { cached_tokens: Math.min(input, cached(blocks)) },
      }
      const finish = { length: 'length', refusal: 'content_filter' }[stop] ?? (calls.length ? 'tool_calls' : 'stop')
      return [
        chunk({ role: 'assistant', content: '' }),
        ...pieces(text).map((content) => chunk({ content })),
        ...calls.flatMap((call, index) => [
          chunk({
            tool_calls: [
              { index, id: `call_s${++made}`, type: 'function', function: { name: call.tool, arguments: '' } },
            ],
          }),
          ...pieces(argumentsOf(call)).map((piece) =>
            chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
          ),
        ]),
        chunk({}, finish),
        ...(body.stream_options?.include_usage ? [{ ...chunk({}), choices: [], usage: counts }] : []),
      ]
    },
  }
}
