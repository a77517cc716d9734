import type { Json } from '../../store/json.ts'
import type { Usage } from '../../store/turn.ts'
import { numberAt, objectIn, type UsageKeys, usageAt } from './attributes.ts'

const KEYS: UsageKeys = {
  inputTokens: ['prompt_tokens', 'input_tokens'],
  outputTokens: ['completion_tokens', 'output_tokens'],
  cachedInputTokens: ['cached_tokens', 'cache_read', 'cache_read_input_tokens'],
  cacheWriteTokens: ['cache_write_tokens', 'cache_creation_input_tokens', 'cache_creation'],
}

/** Token counts as OpenAI, Anthropic and LangChain report them, for senders that pass those on. */
export function readProviderUsage(sent: Json | undefined): Usage | undefined {
  const counts = objectIn(sent)
  const details = objectIn(counts.prompt_tokens_details ?? counts.input_tokens_details ?? counts.input_token_details)
  const [input, ...cache] = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens'].map((key) =>
    numberAt(counts, key),
  )
  // Anthropic's count leaves its cache out.
  const whole = input === undefined ? null : cache.reduce((sum: number, count) => sum + (count ?? 0), input)
  return usageAt({ ...counts, ...details, input_tokens: whole }, KEYS)
}
