import { type Random, seededRandom } from '../../examples/simulation/random.ts'
import { DIALECTS, type Dialect, type Message, type ToolUse, type Values } from './dialects.ts'
import { createWriter } from './words.ts'

/** Texts' mean lengths, in characters. They are set so that a span has about 0.7 kB and 8 kB on the wire. */
export const SHAPES = {
  light: { system: 0, question: 100, result: 150, answer: 180, repeatsHistory: false },
  chat: { system: 2500, question: 200, result: 1150, answer: 500, repeatsHistory: true },
}

export interface Kind {
  shape: keyof typeof SHAPES
  dialect: keyof typeof DIALECTS
}

export interface PlainSpan {
  traceId: string
  spanId: string
  parentSpanId: string
  name: string
  startMs: number
  endMs: number
  error: string | undefined
  attributes: Values
}

/** Each session's id begins with it, so that a sender can make new sessions of old ones. */
export const SESSION_MARK = 'session-0000-'
export const BATCH_SPANS = 512

const AGENTS = ['support', 'billing', 'research']
const MODELS = ['gpt-4o-mini', 'gpt-4o', 'gpt-4.1']
const TOOLS = 'search get_order get_user check_stock read_page list_invoices track_parcel issue_refund'.split(' ')
/** About 10 million spans a week. */
const MS_BETWEEN_SESSIONS = 1500
/** A session has 24.5 spans on average. */
export const MS_PER_SPAN: number = MS_BETWEEN_SESSIONS / 24.5
const SHARE = { looping: 0.01, failing: 0.01 }

/** Whole sessions of at least so many spans, in the order in which they end, as an exporter sends them. */
export function planTraffic({ shape, dialect }: Kind, count: number, seed = 1): PlainSpan[] {
  const random = seededRandom(seed)
  const write = createWriter(random)
  const sizes = SHAPES[shape]
  const prompts = new Map(AGENTS.map((agent) => [agent, write(sizes.system)]))
  const spans: PlainSpan[] = []
  for (let session = 0; spans.length < count; session++) {
    const agent = random.pick(AGENTS)
    const history: Message[] = sizes.repeatsHistory ? [{ role: 'system', text: prompts.get(agent) ?? '' }] : []
    const who = DIALECTS[dialect].agent(agent, `${SESSION_MARK}${session}`, `user-${random.between(1, 5000)}`)
    const stage = { random, write, sizes, history, who, dialect: DIALECTS[dialect], model: random.pick(MODELS) }
    let now = session * MS_BETWEEN_SESSIONS
    for (let turns = random.between(1, 7); turns > 0; turns--) {
      const turn = playTurn(stage, now)
      spans.push(...turn)
      now = (turn.at(-1)?.endMs ?? now) + random.between(5000, 40_000)
    }
  }
  return spans.sort((a, b) => a.endMs - b.endMs)
}

interface Stage {
  random: Random
  write(characters: number): string
  sizes: (typeof SHAPES)[Kind['shape']]
  dialect: Dialect
  history: Message[]
  who: Values
  model: string
}

function playTurn({ random, write, sizes, dialect, history, who, model }: Stage, began: number): PlainSpan[] {
  const hex = (words: number): string =>
    Array.from({ length: words }, () =>
      Math.floor(random.next() * 2 ** 32)
        .toString(16)
        .padStart(8, '0'),
    ).join('')
  const [traceId, rootId] = [hex(4), hex(2)]
  const spans: PlainSpan[] = []
  let now = began
  const add = (name: string, ms: number, attributes: Values, error?: string): void => {
    spans.push({
      traceId,
      spanId: hex(2),
      parentSpanId: rootId,
      name,
      startMs: now,
      endMs: now + ms,
      error,
      attributes,
    })
    now += ms
  }
  const ask = (output: Message): void => {
    const input = sizes.repeatsHistory ? [...history] : history.slice(-1)
    const tokens: [number, number] = [300 + history.length * 150, random.between(20, 200)]
    add(`chat ${model}`, random.between(400, 2500), dialect.model({ model, input, output, tokens }))
    history.push(output)
  }
  const newUse = (): Omit<ToolUse, 'id'> => ({
    tool: random.pick(TOOLS),
    arguments: JSON.stringify({ query: write(30), id: random.between(1, 999_999) }),
    result: JSON.stringify({ id: random.between(1, 999_999), text: write(sizes.result) }),
  })

  history.push({ role: 'user', text: write(sizes.question) })
  const lot = random.next()
  const error = lot < SHARE.failing ? 'The gateway timed out' : undefined
  const repeated =
    lot < SHARE.failing + SHARE.looping ? { ...newUse(), ...(error && { result: `Error: ${error}` }) } : undefined
  for (let calls = repeated ? 5 : random.between(0, 4); calls > 0; calls--) {
    const call = { ...(repeated ?? newUse()), id: `call_${hex(3)}` }
    ask({ role: 'assistant', call })
    add(`execute_tool ${call.tool}`, random.between(20, 600), dialect.tool(call), error)
    history.push({ role: 'tool', call })
  }
  ask({ role: 'assistant', text: write(sizes.answer) })
  const root = { traceId, spanId: rootId, parentSpanId: '', name: 'invoke_agent', error: undefined, attributes: who }
  return [...spans, { ...root, startMs: began, endMs: now }]
}

/** An OTLP request, with its ids as `idOf` writes them: hex for JSON, and bytes for protobuf. */
export function requestOf(spans: PlainSpan[], idOf: (hex: string) => string | Buffer): object {
  const keyValues = (values: Values): object[] =>
    Object.entries(values).map(([key, value]) => ({
      key,
      value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value },
    }))
  const encoded = spans.map((span) => ({
    traceId: idOf(span.traceId),
    spanId: idOf(span.spanId),
    ...(span.parentSpanId && { parentSpanId: idOf(span.parentSpanId) }),
    name: span.name,
    kind: 1,
    startTimeUnixNano: `${span.startMs}000000`,
    endTimeUnixNano: `${span.endMs}000000`,
    attributes: keyValues(span.attributes),
    status: span.error ? { code: 2, message: span.error } : {},
  }))
  const resource = { attributes: keyValues({ 'service.name': 'bench', 'service.version': '1.4.2' }) }
  return { resourceSpans: [{ resource, scopeSpans: [{ scope: { name: 'bench' }, spans: encoded }] }] }
}
