import { calcPrice, findProvider, type Provider } from '@pydantic/genai-prices'
import { z } from 'zod'
import { memoise } from '../store/memo.ts'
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
  const listed = findListed(JSON.stringify([provider ?? '', ...models]))
  return (listed && calcPrice(tokens, '', { provider: listed, timestamp: new Date(time) })?.total_price) ?? null
}

/** Given a provider and a model's names, a price list of that one model, which any name then finds at once. */
const findListed = memoise((names): Provider | null => {
  const [provider, ...models]: [string, ...string[]] = JSON.parse(names)
  const providerId = provider && findProvider({ providerId: provider })?.id
  // Gateways put the maker before the name, and the provider is often only the client library's name.
  const spellings = new Set([...models, ...models.map((model) => model.slice(model.lastIndexOf('/') + 1))])
  for (const options of providerId ? [{ providerId }, {}] : [{}]) {
    for (const name of spellings) {
      const found = calcPrice({}, name, options)
      if (found) return { ...found.provider, models: [{ ...found.model, match: { contains: '' } }] }
    }
  }
  return null
})
