import type { Clock } from '../shop-agent/clock.ts'
import { type Message, type Model, type Prompt, RateLimitError, type Reply } from '../shop-agent/model.ts'
import type { Random } from './random.ts'
import type { Script, Turn } from './scenario.ts'

const BYTES_PER_TOKEN = 3.5
const CACHE_LIFE_MS = 5 * 60_000

/** Stands in for a provider during one conversation. `cue` hands it the next turn's script. */
export function scriptedModel(clock: Clock, random: Random): Model & { cue(turn: Turn): void } {
  let script: Script | undefined
  let refusalsLeft = 0
  let cache = { tokens: 0, until: 0 }

  async function respond({ instructions, tools, messages, maxTokens }: Prompt): Promise<Reply> {
    if (refusalsLeft > 0) {
      refusalsLeft--
      await clock.sleep(random.between(90, 260))
      throw new RateLimitError('429 Too Many Requests: the limit of input tokens per minute has been reached')
    }
    const results = messages
      .at(-1)
      ?.parts.flatMap((part) => (part.type === 'tool_call_response' ? [part.response] : []))
    const move = script?.next(results ?? []).value
    if (!move) throw new Error('The script has no reply left')

    const { text = '', calls = [] } = move
    const cutOff = tokensIn(text) > maxTokens
    const parts: Message['parts'] = calls.map((call) => ({ type: 'tool_call', id: random.id('call'), ...call }))
    if (text) parts.unshift({ type: 'text', content: text.slice(0, maxTokens * BYTES_PER_TOKEN) })

    const input = tokensIn(JSON.stringify([instructions, tools, messages]))
    const output = Math.min(maxTokens, tokensIn(text + JSON.stringify(calls)))
    const cacheRead = clock.now() < cache.until ? cache.tokens : 0
    cache = { tokens: input, until: clock.now() + CACHE_LIFE_MS }
    await clock.sleep(move.ms ?? random.between(450, 1300) + (input - cacheRead) / 12 + output * 16)

    return {
      id: random.id('msg'),
      model: 'claude-sonnet-4-5-20250929',
      message: { role: 'assistant', parts },
      finishReason: cutOff ? 'length' : calls.length > 0 ? 'tool_call' : 'stop',
      usage: { input, cacheRead, cacheWrite: input - cacheRead, output },
    }
  }

  return {
    provider: 'anthropic',
    name: 'claude-sonnet-4-5',
    respond,
    cue(turn: Turn): void {
      script = turn.script()
      refusalsLeft = turn.rateLimits ?? 0
    },
  }
}

function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)
}
