import type { SeenRequest } from '../script.ts'
import {
  argumentsOf,
  createLedger,
  demand,
  demandOnly,
  demandTools,
  digest,
  pieces,
  tokensIn,
  type WireFormat,
} from './format.ts'

const PARAMETERS = [
  'model',
  'max_tokens',
  'messages',
  'system',
  'tools',
  'tool_choice',
  'stream',
  'thinking',
  'output_config',
]
const WITHOUT_EFFORT = /claude-(3|haiku-4|sonnet-4-[05]|opus-4-[01])/
const WITHOUT_ADAPTIVE_THINKING = /claude-(3|\w+-4-[0-5])/
const LOOK_BACK = 20
const FEWEST_CACHED_TOKENS = 512

const isThinking = ({ type }) => type === 'thinking' || type === 'redacted_thinking'
const listOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []))
const bare = ({ cache_control: _, ...block }) => block

/** The prompt in the order in which it is cached and signed. */
function blocksOf(body) {
  const said = body.messages.flatMap(({ role, content }) => listOf(content).map((block) => ({ ...block, role })))
  return [...(body.tools ?? []), ...listOf(body.system), ...said]
}

/** Ties thinking to all that came before it. Only the thinking at the start may be taken away. */
function sign(model: string, before, thinking: string) {
  const previous = before.findLast(isThinking)
  const rest = before.filter((block) => !isThinking(block)).map(bare)
  return `${digest([model, rest, thinking])}.${digest(previous?.signature ?? previous?.data ?? '')}`
}

function demandSignatures(body) {
  const blocks = blocksOf(body)
  for (const [index, block] of blocks.entries()) {
    if (!isThinking(block)) continue
    const before = blocks.slice(0, index)
    const [given, due] = [block.signature ?? block.data ?? '', sign(body.model, before, block.thinking ?? '')]
    const isValid = before.some(isThinking) ? given === due : given.split('.')[0] === due.split('.')[0]
    demand(isValid, 'Invalid `signature` in `thinking` block: it is bound to a different conversation')
    demand(!block.cache_control, 'cache_control cannot be set on thinking')
  }
}

function read(body, headers) {
  demand(headers['anthropic-version'], 'anthropic-version: header is required')
  demandOnly(body, PARAMETERS, 'request')
  demand(Number.isInteger(body.max_tokens) && body.max_tokens > 0, 'max_tokens: Field required')
  demand(!['any', 'tool'].includes(body.tool_choice?.type), 'tool_choice cannot be forced on this model')
  demand(
    !(body.output_config?.effort && WITHOUT_EFFORT.test(body.model)),
    'This model does not support the effort parameter.',
  )
  demand(!body.thinking?.budget_tokens, 'budget_tokens is not supported on this model')
  demand(
    !(body.thinking && WITHOUT_ADAPTIVE_THINKING.test(body.model)),
    'adaptive thinking is not supported on this model',
  )
  const tools = body.tools ?? []
  demandTools(tools.map(({ name, input_schema }) => ({ name, schema: input_schema })))
  for (const { name, strict, input_schema } of tools)
    demand(!strict || input_schema.additionalProperties === false, `tools: the strict tool ${name} must be closed`)
  const blocks = blocksOf(body)
  demand(
    blocks.filter((block) => block.cache_control).length <= 4,
    'A maximum of 4 blocks with cache_control may be provided.',
  )
  demand(
    blocks.every(({ type, text }) => type !== 'text' || text.trim()),
    'text content blocks must contain non-whitespace text',
  )
  demand(body.messages[0]?.role === 'user', 'messages: the first message must use the user role')

  const ledger = createLedger()
  const parts: SeenRequest['parts'] = []
  for (const [index, { role, content }] of body.messages.entries()) {
    demand(role === 'user' || role === 'assistant', `messages.${index}: use the top-level system parameter`)
    demand(content.length > 0, `messages.${index}: all messages must have non-empty content`)
    demand(!isThinking(listOf(content).at(-1)), `messages.${index}: the final block of a message cannot be thinking`)
    if (role === 'assistant') ledger.settled()
    for (const block of listOf(content)) {
      demand(
        block.type === 'text' || (block.type === 'tool_result') === (role === 'user'),
        `messages.${index}: ${block.type} is not for the ${role}`,
      )
      if (block.type === 'text') {
        if (role === 'user') ledger.settled()
        parts.push({ role, text: block.text })
      } else if (block.type === 'tool_use') {
        demand(/^[a-zA-Z0-9_-]+$/.test(block.id), `messages.${index}: tool_use.id should match the pattern`)
        demand(block.input?.constructor === Object, `messages.${index}: tool_use.input should be a valid dictionary`)
        ledger.call(block.id, block.name)
        parts.push({ role: 'call', text: JSON.stringify(block.input), tool: block.name })
      } else if (block.type === 'tool_result') {
        demand(block.content || !block.is_error, `messages.${index}: content cannot be empty if is_error is true`)
        const tool = ledger.result(block.tool_use_id)
        parts.push({ role: 'result', text: block.content, tool, failed: Boolean(block.is_error) })
      }
    }
    if (role === 'user') ledger.settled()
  }
  ledger.settled()
  demandSignatures(body)
  const system = listOf(body.system)
    .map(({ text }) => text)
    .join('\n')
  return { model: body.model, system, parts, tools: tools.map(({ name }) => name) }
}

function error(status: number | 'overflow', message?: string) {
  const known = {
    overflow: ['invalid_request_error', 'prompt is too long: 1000512 tokens > 1000000 maximum'],
    400: ['invalid_request_error', 'Invalid request.'],
    401: ['authentication_error', 'invalid x-api-key'],
    403: ['permission_error', 'Your API key does not have permission to use the specified resource.'],
    404: ['not_found_error', 'model: scripted'],
    429: ['rate_limit_error', 'This request would exceed your rate limit.'],
    529: ['overloaded_error', 'Overloaded'],
  }
  const [type, usual] = known[status] ?? ['api_error', 'Internal server error']
  return { type: 'error', error: { type, message: message ?? usual } }
}

export function messages(): WireFormat {
  let made = 0
  const cache = new Set<string>()
  /** The replies that were paused, which alone may end a request. */
  const paused = new Set<string>()

  /** Entries are written only at breakpoints, and looked for only a little way back from one. */
  function cached(body) {
    const blocks = blocksOf(body)
    const keyOf = (length) => digest([body.model, body.output_config, body.thinking, blocks.slice(0, length).map(bare)])
    const sizeOf = (length) => (length ? tokensIn(blocks.slice(0, length).map(bare)) : 0)
    const ends = blocks
      .flatMap((block, index) => (block.cache_control ? index + 1 : []))
      .filter((end) => sizeOf(end) >= FEWEST_CACHED_TOKENS)
    const near = ends.flatMap((end) => Array.from({ length: Math.min(end, LOOK_BACK) }, (_, back) => end - back))
    const read = sizeOf(near.sort((a, b) => b - a).find((length) => cache.has(keyOf(length))))
    for (const end of ends) cache.add(keyOf(end))
    return { total: sizeOf(blocks.length), read, written: sizeOf(ends.at(-1)) - read }
  }

  return {
    path: '/v1/messages',
    env: (url, key) => ({ TRACEHOUND_MODEL: 'anthropic:scripted', ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key }),
    keyOf: (headers) => headers['x-api-key'],
    namesEvents: true,
    isContent: ({ delta }) => Boolean(delta?.text || delta?.partial_json),
    error,
    read(body, headers) {
      const seen = read(body, headers)
      const asked = body.messages.at(-1).role === 'user' || paused.has(digest(body.messages.slice(0, -1)))
      demand(asked, 'This model does not support assistant message prefill.')
      return seen
    },
    events({ text, calls = [], stop, usage, reason }, body) {
      if (reason === 'pause_turn') paused.add(digest(body.messages))
      const { total, read, written } = cached(body)
      const input = usage?.input ?? total
      const cacheRead = Math.min(read, input)
      const cacheWrite = Math.min(written, input - cacheRead)
      const counts = {
        input_tokens: input - cacheRead - cacheWrite,
        cache_read_input_tokens: cacheRead,
        cache_creation_input_tokens: cacheWrite,
        output_tokens: 1,
      }

      const thinking = `Thought ${++made}.`
      const signature = sign(body.model, blocksOf(body), thinking)
      const data = sign(body.model, [...blocksOf(body), { type: 'thinking', signature }], '')
      const blocks: [object, object[]][] = [
        [
          { type: 'thinking', thinking: '', signature: '' },
          [
            ...pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
            { type: 'signature_delta', signature },
          ],
        ],
        [{ type: 'redacted_thinking', data }, []],
        [{ type: 'text', text: '' }, pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))],
        ...calls.map((call, index): [object, object[]] => [
          { type: 'tool_use', id: `toolu_${made}_${index}`, name: call.tool, input: {}, caller: { type: 'direct' } },
          pieces(argumentsOf(call)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ]),
      ]
      const usual = { length: 'max_tokens', refusal: 'refusal' }[stop] ?? (calls.length ? 'tool_use' : 'end_turn')
      return [
        {
          type: 'message_start',
          message: { id: `msg_${made}`, role: 'assistant', content: [], stop_reason: null, usage: counts },
        },
        { type: 'ping' },
        ...blocks.flatMap(([content_block, deltas], index) => [
          { type: 'content_block_start', index, content_block },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ]),
        {
          type: 'message_delta',
          delta: { stop_reason: reason ?? usual },
          usage: { input_tokens: null, output_tokens: usage?.output ?? tokensIn([text, calls]) },
        },
        { type: 'message_stop' },
      ]
    },
  }
}
