import { calcPrice, findProvider } from '@pydantic/genai-prices'
import { z } from 'zod'
import type { Usage } from '../store/turn.ts'

const dollarsPerMillion = z.number().nonnegative()

/** The user's own prices by model name, in US dollars per million tokens. A name may end in `*`. */
export const pricesSchema = z.record(
  z.string(),
  z.strictObject({
    input: dollarsPerMillion,
    output: dollarsPerMillion,
    cacheRead: dollarsPerMillion.optional(),
    cacheWrite: dollarsPerMillion.optional(),
  }),
)
export type Prices = z.infer<typeof pricesSchema>

export interface Purchase {
  /** The names that the model goes by, the most exact first. */
  models: string[]
  provider: string | undefined
  time: number
  usage: Usage
  /** What the sender says that it cost. */
  reportedUsd: number | undefined
}

/** The cost in US dollars, or null when it is unknown. */
export type Pricer = (purchase: Purchase) => number | null

/** The user's prices come first, then the sender's own figure, then the list prices at the time of the call. */
export function createPricer(own: Prices): Pricer {
  const entries = Object.entries(own).sort(([a], [b]) => b.length - a.length)
  const ownPrice = (model: string): Prices[string] | undefined =>
    (entries.find(([name]) => name === model) ??
      entries.find(([name]) => name.endsWith('*') && model.startsWith(name.slice(0, -1))))?.[1]

  return (purchase) => {
    const { inputTokens, cachedInputTokens, cacheWriteTokens, outputTokens } = purchase.usage
    if (inputTokens === null) return purchase.reportedUsd ?? null
    const tokens: Tokens = {
      input_tokens: inputTokens,
      cache_read_tokens: cachedInputTokens ?? 0,
      cache_write_tokens: cacheWriteTokens ?? 0,
      output_tokens: outputTokens ?? 0,
    }
    const price = purchase.models.map(ownPrice).find(Boolean)
    return price ? atOwnPrice(tokens, price) : (purchase.reportedUsd ?? atListPrice(tokens, purchase))
  }
}

type Tokens = Record<'input_tokens' | 'cache_read_tokens' | 'cache_write_tokens' | 'output_tokens', number>

function atOwnPrice(tokens: Tokens, { input, output, cacheRead = input, cacheWrite = input }: Prices[string]): number {
  const uncached = tokens.input_tokens - tokens.cache_read_tokens - tokens.cache_write_tokens
  const cached = tokens.cache_read_tokens * cacheRead + tokens.cache_write_tokens * cacheWrite
  return (uncached * input + cached + tokens.output_tokens * output) / 1e6
}

function atListPrice(tokens: Tokens, { models, provider, time }: Purchase): number | null {
  const timestamp = new Date(time)
  const providerId = provider && findProvider({ providerId: provider })?.id
  // Gateways put the maker before the name, and the provider is often only the client library's name.
  const names = [...new Set([...models, ...models.map((model) => model.slice(model.lastIndexOf('/') + 1))])]
  for (const options of providerId ? [{ providerId, timestamp }, { timestamp }] : [{ timestamp }]) {
    for (const name of names) {
      const price = calcPrice(tokens, name, options)
      if (price) return price.total_price
    }
  }
  return null
}
