import type { Span } from '../../store/span.ts'
import type { Role } from '../../store/turn.ts'
import type { Part, SpanFacts } from '../conventions/convention.ts'
import { readFacts } from '../conventions/index.ts'
import { readRecords } from './readings.ts'

/** What went into a span and what came out, whichever dialect it is written in. */
export interface SpanContent {
  input: ContentPart[]
  output: ContentPart[]
  error: string | null
}

export interface ContentPart {
  /** `data` is an input or output that is no part of a conversation. */
  type: 'text' | 'call' | 'result' | 'data'
  role: Role | null
  tool: string | null
  text: string
  failed: boolean
}

/** Two layers of instrumentation may each write a span for one model call, and only the outer one have its messages. */
export function contentOf(span: Span, parent: Span | null): SpanContent {
  const own = readFacts(span, span.kind)
  const outer = span.kind === 'model' && parent?.kind === 'model' ? readFacts(parent, parent.kind) : {}
  return contentFrom({ ...own, input: own.input ?? outer.input, output: own.output ?? outer.output })
}

/** For a turn in which a span, or a call that has none, can be read only together with the other records. */
export function contentAmong(records: [Span, ...Span[]], spanId: string): SpanContent | null {
  const reading = readRecords(records).readings.find(({ span }) => span.spanId === spanId)
  return reading ? contentFrom(reading.facts) : null
}

function contentFrom(facts: SpanFacts): SpanContent {
  return {
    input: partsOf(facts.input, facts.rawInput ?? facts.arguments),
    output: partsOf(facts.output, facts.rawOutput ?? facts.result),
    error: facts.error ?? null,
  }
}

function partsOf(conversation: Part[] | undefined, data: string | undefined): ContentPart[] {
  if (!conversation?.length) return data ? [{ type: 'data', role: null, tool: null, text: data, failed: false }] : []
  const tools = new Map(conversation.flatMap((part) => (part.type === 'call' && part.id ? [[part.id, part.tool]] : [])))
  return conversation.map((part): ContentPart => {
    if (part.type === 'text') return { ...part, tool: null, failed: false }
    if (part.type === 'call')
      return { type: 'call', role: 'assistant', tool: part.tool, text: part.arguments ?? '', failed: false }
    const tool = part.tool ?? tools.get(part.id ?? '') ?? null
    return { type: 'result', role: 'tool', tool, text: part.text, failed: part.failed }
  })
}
