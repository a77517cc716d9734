import type { Draft, Prompt, Reply } from '../harness/provider.ts'

export const FORMATS = ['anthropic', 'openai', 'compatible'] as const
export type Format = (typeof FORMATS)[number]

/** A model, and how to reach it. */
export interface Endpoint {
  format: Format
  model: string
  baseUrl: string
  key: string | undefined
}

/** The variables that hold each format's key and address, for messages that say what to mend. */
export const VARIABLES: Record<Format, { key: string; url: string }> = {
  anthropic: { key: 'ANTHROPIC_API_KEY', url: 'ANTHROPIC_BASE_URL' },
  openai: { key: 'OPENAI_API_KEY', url: 'OPENAI_BASE_URL' },
  compatible: { key: 'OPENAI_API_KEY', url: 'OPENAI_BASE_URL' },
}

/** One wire format. Retries, cancelling and the wording of errors are not its concern. */
export interface Adapter {
  /** All the headers of a request, but for its content type. */
  headers(key: string | undefined): Record<string, string>
  /** Parts of a request that it can do without, each with the way in which servers refuse it. */
  extras: Record<string, RegExp>
  /** How servers refuse a `native` that they cannot read, as after a change of account. */
  staleNative: RegExp
  /** One request. Throws unless the stream reached its proper end. */
  ask(prompt: Prompt, attempt: Attempt): Promise<Reply>
}

export interface Attempt {
  endpoint: Endpoint
  /** The SDK must send through this. */
  fetch: typeof fetch
  /** The extras that this server has refused. */
  without: ReadonlySet<string>
  onDraft(draft: Draft): void
}

/** What the server said was wrong, in a response or inside a stream. */
export class ServerError extends Error {
  /** Inside a stream, the status that the same error has outside one. */
  readonly status: number
  /** The error's type and code, in any format's words. */
  readonly codes: string
  readonly retryAfterMs: number | undefined

  constructor(message: string, status: number, codes = '', retryAfterMs?: number) {
    super(message)
    this.status = status
    this.codes = codes
    this.retryAfterMs = retryAfterMs
  }
}

export class BrokenStream extends Error {}

export function draftOf({ text, calls }: Draft): Draft {
  return { text, calls: calls.map(({ tool, arguments: given }) => ({ tool, arguments: given })) }
}
