import { createHash } from 'node:crypto'
import type { ScriptedReply, SeenRequest } from '../script.ts'

/** For what one server does and a script cannot say. */
export interface RawReply extends ScriptedReply {
  /** In place of the reply's own events. A function is given those, to change. */
  events?: (object | string)[] | ((usual) => (object | string)[])
  /** Anthropic's own word for why it stopped. */
  reason?: string
  /** In place of the usual body and headers that go with `status`. */
  body?: object | string
  headers?: Record<string, string>
}

/** One wire format, as a server speaks it. Each server makes its own, which holds its cache. */
export interface WireFormat {
  path: string
  env(url: string, key: string): Record<string, string>
  keyOf(headers): string | undefined
  /** Throws a `Breach` where the real server would answer 400. */
  read(body, headers): Omit<SeenRequest, 'body'>
  events(reply: RawReply, body): object[]
  /** Whether an event holds a piece of the text or of a call's arguments. */
  isContent(event): boolean
  /** Whether events go out under their type's name, and not just as data. */
  namesEvents: boolean
  error(status: number | 'overflow', message?: string): object
}

export class Breach extends Error {}

export function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Breach(message)
}

export function demandOnly(object: object, known: string[], where: string) {
  for (const key of Object.keys(object)) demand(known.includes(key), `${where}: unsupported parameter ${key}`)
}

export const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/

export function demandTools(tools: { name: string; schema }[]) {
  for (const { name, schema } of tools) {
    demand(TOOL_NAME.test(name), `tools: invalid name ${name}`)
    demand(schema?.type === 'object', `tools: the schema of ${name} must be of an object`)
  }
  demand(new Set(tools.map(({ name }) => name)).size === tools.length, 'tools: names must be unique')
}

/** `strict: true` takes only closed objects in which every property is required. */
export function demandStrict({ name, strict, parameters }) {
  demand(typeof strict === 'boolean', `tools: strict must be set on ${name}`)
  const isClosed = parameters.additionalProperties === false
  const isAllRequired = Object.keys(parameters.properties ?? {}).every((key) => parameters.required?.includes(key))
  demand(!strict || (isClosed && isAllRequired), `tools: invalid schema for the strict function ${name}`)
}

/** Pairs calls with their results. */
export function createLedger() {
  const seen = new Set<string>()
  const open = new Map<string, string>()
  return {
    call(id: string, tool: string) {
      demand(TOOL_NAME.test(tool), `invalid tool name in a call: ${tool}`)
      demand(!seen.has(id), `call ids must be unique: ${id}`)
      seen.add(id)
      open.set(id, tool)
    },
    /** Gives the tool's name. */
    result(id: string) {
      const tool = open.get(id)
      demand(tool, `the result for ${id} follows no such call`)
      open.delete(id)
      return tool
    },
    settled: () => demand(open.size === 0, `calls without a result right after them: ${[...open.keys()]}`),
  }
}

export const digest = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('base64url')
export const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4)
export const argumentsOf = ({ args }) => (typeof args === 'string' ? args : JSON.stringify(args))

/** A text in up to three pieces. */
export function pieces(text = ''): string[] {
  const characters = [...text]
  const size = Math.ceil(characters.length / 3)
  return [0, 1, 2].map((index) => characters.slice(index * size, (index + 1) * size).join('')).filter(Boolean)
}

/** The OpenAI formats have no flag for a failed call, so this goes by what the harness writes. */
export const looksFailed = (result: string) => result.startsWith('{"error":')

export function openAiError(status: number | 'overflow', message?: string) {
  const known = {
    overflow: ['context_length_exceeded', 'Your input exceeds the context window of this model.'],
    401: ['invalid_api_key', 'Incorrect API key provided.'],
    404: ['model_not_found', 'The model does not exist or you do not have access to it.'],
    429: ['rate_limit_exceeded', 'Rate limit reached.'],
  }
  const [code, usual] = known[status] ?? [null, 'The server had an error while processing your request.']
  const type = Number(status) >= 500 ? 'server_error' : 'invalid_request_error'
  return { error: { message: message ?? usual, type, param: null, code } }
}
