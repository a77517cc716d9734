import OpenAI from 'openai'
import type { Attempt } from './adapter.ts'

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {}
}

/** Every option that the SDK would look for in the environment is given. The real key is added by `fetch`. */
export function openAiClient({ endpoint, fetch }: Attempt): OpenAI {
  return new OpenAI({
    baseURL: endpoint.baseUrl,
    apiKey: 'unused',
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: 'off',
    maxRetries: 0,
    fetch,
  })
}
