import { excerpt, formatDuration } from '../../store/format.ts'
import { BrokenStream, type Endpoint, ServerError, VARIABLES } from './adapter.ts'
import { NotAStream, Silence, serverErrorOf } from './transport.ts'

export interface Failure {
  kind: 'passing' | 'lasting' | 'overflow'
  cause: string
  fix: string
}

export const LARGER_CONTEXT =
  'Give the model a context of 32,768 tokens or more (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size), and keep assistant.historyTokens to half of it.'
export const SHORTER_HISTORY = 'Start a new chat, or lower assistant.historyTokens.'
export const TOOL_SUPPORT =
  'Choose a model that can call tools. llama.cpp needs --jinja, and vLLM needs --enable-auto-tool-choice and --tool-call-parser.'
const LATER = 'Try again in a moment.'

const OVERFLOW =
  /context_length_exceeded|exceed_context_size|(prompt|input) is too long|maximum (context|model) length|exceeds? .{0,30}context|context (length|size|window) .{0,30}(exceed|only)/i
const NO_TOOLS =
  /(not|n't) support (tool|function)|support tool use|(tools?|tool use|(tool|function) calling) (is |are )?(not |un)supported|--jinja|enable-auto-tool-choice|unsupported param: tools/i
const SPEND_CAP = /insufficient_quota|billing_(error|hard|not)|credit balance|spend(ing)?[ _](cap|limit)|usage limit/i
const NO_MODEL = /model_not_found|^model:|model\b.*(not found|not exist)|(unknown|invalid|no such) model/i

/** An error from inside a stream becomes the same as one from outside. */
export function normalised(error: unknown): unknown {
  return error instanceof Error && 'error' in error && error.error ? serverErrorOf(error.error) : error
}

export function failureOf(error: unknown, endpoint: Endpoint, silenceMs: number): Failure {
  const server = `The model's server at ${addressOf(endpoint)}`
  const checkUrl = `Check ${VARIABLES[endpoint.format].url}${endpoint.format === 'anthropic' ? ', which does not end in /v1' : ', which usually ends in /v1'}.`
  if (error instanceof ServerError) return refusalOf(error, endpoint, server, checkUrl)
  if (error instanceof Silence) return passing(`${server} sent nothing for ${formatDuration(silenceMs)}`, LATER)
  if (error instanceof NotAStream) return lasting(`${server} did not answer with a stream of events`, checkUrl)
  if (error instanceof BrokenStream) return passing(`${server} ${error.message || 'broke off its reply'}`, LATER)
  if (error instanceof SyntaxError) return passing(`${server} sent a reply that is not JSON`, LATER)

  const { cause, message } = error as Error & { cause?: NodeJS.ErrnoException }
  const code = String(cause?.code ?? cause?.message ?? '')
  if (code === 'ECONNREFUSED')
    return lasting(`Nothing is listening at ${addressOf(endpoint)}`, `Start the model's server. ${checkUrl}`)
  if (code === 'ENOTFOUND') return lasting(`The host of ${addressOf(endpoint)} was not found`, checkUrl)
  if (code === 'bad port') return lasting(`Node refuses the port of ${addressOf(endpoint)}`, 'Serve on another port.')
  if (/CERT|SSL|TLS|SIGNATURE/.test(code))
    return lasting(
      `${server} has no secure connection that can be trusted (${code})`,
      'Use http:// if it has no TLS, or name your certificate authority in NODE_EXTRA_CA_CERTS.',
    )
  if (code) return passing(`The connection to ${addressOf(endpoint)} broke (${quote(code, endpoint)})`, LATER)
  return lasting(`${server} sent a reply that could not be read (${quote(String(message), endpoint)})`, checkUrl)
}

function refusalOf(error: ServerError, endpoint: Endpoint, server: string, checkUrl: string): Failure {
  const { status, codes, message, retryAfterMs } = error
  const { format, model, key } = endpoint
  const says = (pattern: RegExp): boolean => pattern.test(message) || pattern.test(codes)
  // A proxy's error page tells a person nothing.
  const words = /^\s*</.test(message) ? '' : quote(message, endpoint)
  const said = `(${status}${words && `: ${words}`})`
  const variable = VARIABLES[format].key

  if (status === 401)
    return key
      ? lasting(`${server} refused the key ${said}`, `Set ${variable} to a valid key, and restart Tracehound.`)
      : lasting(
          `${server} wants a key ${said}`,
          `Set ${variable} to a key of that server, and restart Tracehound. A key that OpenAI issued goes only to openai: models.`,
        )
  if (status === 402 || says(SPEND_CAP))
    return lasting(`The account has no credit left, or is at its spend cap ${said}`, 'Add credit, or raise the cap.')
  if (status === 413 || (status !== 429 && says(OVERFLOW))) {
    const fix = format === 'compatible' ? LARGER_CONTEXT : SHORTER_HISTORY
    return { kind: 'overflow', cause: `The prompt is too long for ${model} ${said}`, fix }
  }
  if (says(NO_TOOLS)) return lasting(`${model} cannot call tools on this server ${said}`, TOOL_SUPPORT)
  if (status < 429 && says(NO_MODEL))
    return lasting(
      `${server} has no model ${model} ${said}`,
      `Check the id in TRACEHOUND_MODEL, or under models in the config file.${format === 'compatible' ? ` With Ollama, run: ollama pull ${model}` : ''}`,
    )
  if (status === 403)
    return lasting(`${server} denied access ${said}`, `Check that the key in ${variable} may use ${model}.`)
  if (status < 400) return lasting(`${server} redirects elsewhere (${status})`, `Give the final address. ${checkUrl}`)
  if (status === 404 || status === 405) {
    const other = format === 'openai' ? ` If it speaks only Chat Completions, use compatible:${model}.` : ''
    return lasting(`${server} has no such route ${said}`, checkUrl + other)
  }
  const later = retryAfterMs && retryAfterMs >= 1000 ? `Try again in ${formatDuration(retryAfterMs)}.` : LATER
  if (status === 429) {
    // Anthropic says how long to wait for every limit that waiting lifts.
    return format === 'anthropic' && retryAfterMs === undefined
      ? lasting(`The account is at a limit, most likely its spend cap ${said}`, 'Check its limits with Anthropic.')
      : passing(`${server} is limiting the rate of requests ${said}`, later)
  }
  if (status >= 500 || status === 408) return passing(`${server} is overloaded or failing ${said}`, later)
  return lasting(`${server} refused the request ${said}`, 'Try a new chat, or another model.')
}

const passing = (cause: string, fix: string): Failure => ({ kind: 'passing', cause, fix })
const lasting = (cause: string, fix: string): Failure => ({ kind: 'lasting', cause, fix })

/** Without the path, in which some gateways keep a token. */
function addressOf({ baseUrl }: Endpoint): string {
  return new URL(baseUrl).origin
}

/** Servers echo a key whole, encoded or partly masked, so any word that shares a stretch with it goes. */
function quote(text: string, { key = '' }: Endpoint): string {
  const length = Math.min(key.length, 8)
  const stretches = key ? Array.from({ length: key.length - length + 1 }, (_, at) => key.slice(at, at + length)) : []
  const isSecret = (word: string): boolean =>
    /^sk-|\w\*{3}|\*{3}\w/.test(word) ||
    stretches.some((stretch) => (length < 4 ? word === stretch : word.includes(stretch)))
  const whole = key.length >= 8 ? text.replaceAll(key, '[key]') : text
  return excerpt(
    whole.slice(0, 2000).replace(/[^\s"'`,;()[\]]+/g, (word) => (isSecret(word) ? '[key]' : word)),
    300,
  )
}
