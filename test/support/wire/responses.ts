import type { SeenRequest } from '../script.ts'
import {
  argumentsOf,
  createLedger,
  demand,
  demandOnly,
  demandStrict,
  demandTools,
  digest,
  looksFailed,
  openAiError,
  pieces,
  tokensIn,
  type WireFormat,
} from './format.ts'

const PARAMETERS = [
  'model',
  'input',
  'instructions',
  'tools',
  'tool_choice',
  'stream',
  'store',
  'reasoning',
  'max_output_tokens',
  'prompt_cache_key',
  'prompt_cache_options',
]
const WITHOUT_LOW_EFFORT = /^gpt-[34]|-(chat|pro)\b/
const WITHOUT_CACHE_OPTIONS = /^(o\d|gpt-([34]|5(?!\.[6-9])))/
const FEWEST_CACHED_TOKENS = 1024

/** Only the model that wrote it can read it. */
const encrypt = (model: string, id: string) => digest([model, id])

function read(body, following: Map<string, string | undefined>) {
  demandOnly(body, PARAMETERS, 'request')
  demand(body.store === false, 'store must be false, or traces are kept for 30 days')
  demand([undefined, 'auto'].includes(body.tool_choice), 'tool_choice cannot be forced')
  demand(!(body.max_output_tokens < 16), 'Invalid max_output_tokens: expected a value >= 16')
  demand(!(body.reasoning && WITHOUT_LOW_EFFORT.test(body.model)), "Unsupported parameter: 'reasoning.effort'")
  demand(
    !(body.prompt_cache_options && WITHOUT_CACHE_OPTIONS.test(body.model)),
    'prompt_cache_options is not supported on this model',
  )
  demand(!(body.prompt_cache_key?.length > 64), 'Invalid prompt_cache_key: string too long')
  const tools = body.tools ?? []
  demandTools(tools.map(({ name, parameters }) => ({ name, schema: parameters })))
  tools.forEach(demandStrict)
  demand(body.input.length > 0, 'input must not be empty')

  const ledger = createLedger()
  const parts: SeenRequest['parts'] = []
  for (const [index, item] of body.input.entries()) {
    const { type = 'message', id, role, content } = item
    if (id && type !== 'reasoning')
      demand(
        following.get(body.input[index - 1]?.id) === id,
        `Item '${id}' was provided without its required 'reasoning' item`,
      )
    if (type === 'reasoning') {
      demand(item.encrypted_content, `Item with id '${id}' not found. Items are not persisted when store is false.`)
      demand(
        item.encrypted_content === encrypt(body.model, id),
        `The encrypted content for item ${id} could not be verified.`,
      )
      const next = following.get(id)
      demand(
        next && body.input[index + 1]?.id === next,
        `Item '${id}' was provided without its required following item`,
      )
    } else if (type === 'function_call') {
      demand(item.call_id && item.call_id.length <= 64, `input[${index}].call_id must have 1 to 64 characters`)
      demand(typeof item.arguments === 'string', `input[${index}].arguments must be a string`)
      ledger.call(item.call_id, item.name)
      parts.push({ role: 'call', text: item.arguments, tool: item.name })
    } else if (type === 'function_call_output') {
      parts.push({
        role: 'result',
        text: item.output,
        tool: ledger.result(item.call_id),
        failed: looksFailed(item.output),
      })
    } else {
      ledger.settled()
      demand(role === 'user' || role === 'assistant', `input[${index}]: the system prompt belongs in instructions`)
      demand(!id || item.phase, `input[${index}]: the phase of a message must be kept`)
      const texts = typeof content === 'string' ? [content] : content.map((part) => part.text)
      demand(texts.length > 0 && texts.every(Boolean), `input[${index}]: content must not be empty`)
      parts.push(...texts.map((text) => ({ role, text })))
    }
  }
  ledger.settled()
  return { model: body.model, system: body.instructions ?? '', parts, tools: tools.map(({ name }) => name) }
}

export function responses(): WireFormat {
  let made = 0
  const cache = new Set<string>()
  /** The id of the item that came after each that was written. */
  const following = new Map<string, string | undefined>()

  /** The one breakpoint is on the newest item, unless that is switched off. */
  function cached(body) {
    const blocks = [body.tools ?? [], body.instructions ?? '', ...body.input]
    const total = tokensIn(blocks)
    if (body.prompt_cache_options?.mode === 'explicit' || total < FEWEST_CACHED_TOKENS)
      return { total, read: 0, written: 0 }
    const keyOf = (length) => digest([body.model, body.prompt_cache_key, blocks.slice(0, length)])
    const hit = blocks.findLastIndex((_, index) => cache.has(keyOf(index + 1))) + 1
    const read = hit && tokensIn(blocks.slice(0, hit))
    cache.add(keyOf(blocks.length))
    return { total, read, written: total - read }
  }

  return {
    path: '/v1/responses',
    env: (url, key) => ({ TRACEHOUND_MODEL: 'openai:scripted', OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key }),
    keyOf: (headers) => headers.authorization?.replace('Bearer ', ''),
    namesEvents: true,
    isContent: ({ type }) => type.endsWith('.delta'),
    error: openAiError,
    read: (body) => read(body, following),
    events({ text, calls = [], stop, usage }, body) {
      const id = `rs_${++made}`
      const summary = [{ type: 'summary_text', text: `Thought ${made}.` }]
      const part =
        stop === 'refusal' ? { type: 'refusal', refusal: text ?? '' } : { type: 'output_text', text, annotations: [] }
      const phase = calls.length > 0 ? 'commentary' : 'final_answer'
      const items = [
        { type: 'reasoning', id, summary, encrypted_content: encrypt(body.model, id) },
        ...(text || stop === 'refusal'
          ? [{ type: 'message', id: `msg_${made}`, role: 'assistant', status: 'completed', phase, content: [part] }]
          : []),
        ...calls.map((call, index) => ({
          type: 'function_call',
          id: `fc_${made}_${index}`,
          call_id: `call_r${made}_${index}`,
          name: call.tool,
          arguments: argumentsOf(call),
          status: 'completed',
        })),
      ]
      for (const [index, item] of items.entries()) following.set(item.id, items[index + 1]?.id)

      const { total, read, written } = cached(body)
      const { input, output } = usage ?? { input: total, output: tokensIn([text, calls]) }
      const cached_tokens = Math.min(read, input)
      const status = stop === 'length' ? 'incomplete' : 'completed'
      const response = {
        status,
        output: items,
        incomplete_details: stop === 'length' ? { reason: 'max_output_tokens' } : null,
        usage: {
          input_tokens: input,
          input_tokens_details: { cached_tokens, cache_write_tokens: Math.min(written, input - cached_tokens) },
          output_tokens: output,
        },
      }
      const kinds = {
        reasoning: () => [{ encrypted_content: 'unfinished' }, '', ''],
        message: () => [{ content: [] }, part.type, text],
        function_call: (item) => [{ arguments: '' }, 'function_call_arguments', item.arguments],
      }
      return [
        { type: 'response.created', response: { status: 'in_progress', output: [] } },
        ...items.flatMap((item, output_index) => {
          const [begun, kind, content] = kinds[item.type](item)
          return [
            { type: 'response.output_item.added', output_index, item: { ...item, ...begun } },
            ...pieces(content).map((delta) => ({
              type: `response.${kind}.delta`,
              item_id: item.id,
              output_index,
              delta,
            })),
            { type: 'response.output_item.done', output_index, item },
          ]
        }),
        { type: `response.${status}`, response },
      ].map((event, sequence_number) => ({ ...event, sequence_number }))
    },
  }
}
