import type { Gap } from '../../store/history.ts'
import { memoise } from '../../store/memo.ts'
import type { Span, SpanKind } from '../../store/span.ts'
import { anthropic } from './anthropic.ts'
import { textAt } from './attributes.ts'
import { claudeCode } from './claude-code.ts'
import { codex } from './codex.ts'
import type { Convention, PartInTurn, SpanFacts, Told } from './convention.ts'
import { geminiCli } from './gemini-cli.ts'
import { genAi } from './genai.ts'
import { googleAdk } from './google-adk.ts'
import { langfuse } from './langfuse.ts'
import { langSmith } from './langsmith.ts'
import { logfire } from './logfire.ts'
import { mastra } from './mastra.ts'
import { mlflow } from './mlflow.ts'
import { openInference, PROJECT_KEY } from './openinference.ts'
import { openLlmetry } from './openllmetry.ts'
import { otel } from './otel.ts'
import { pydanticAi } from './pydantic-ai.ts'
import { smolagents } from './smolagents.ts'
import { strands } from './strands.ts'
import { tracehound } from './tracehound.ts'
import { vercel } from './vercel.ts'

/** The most specific first. */
const CONVENTIONS: Convention[] = [
  tracehound,
  claudeCode,
  codex,
  geminiCli,
  logfire,
  pydanticAi,
  googleAdk,
  smolagents,
  langSmith,
  mlflow,
  vercel,
  openInference,
  mastra,
  strands,
  openLlmetry,
  anthropic,
  genAi,
  langfuse,
  otel,
]

// Most conventions have nothing to say of a span, and asking them all would be most of the cost of reading it.

const ALL = 2 ** CONVENTIONS.length - 1
const bitsOf = memoise((name) =>
  CONVENTIONS.reduce((bits, { marks }, index) => (!marks || marks.test(name) ? bits | (1 << index) : bits), 0),
)
const chosen = new Map<number, Convention[]>()

function marksOn({ log, events, scope, name, attributes }: Span): number {
  if (log || events.length > 0) return ALL
  let bits = bitsOf(scope) | bitsOf(name)
  for (const key in attributes) bits |= bitsOf(key)
  return bits
}

function conventionsOf(bits: number): Convention[] {
  const conventions = chosen.get(bits) ?? CONVENTIONS.filter((_, index) => bits & (1 << index))
  chosen.set(bits, conventions)
  return conventions
}

export function kindOf(span: Span, conventions: Convention[] = conventionsOf(marksOn(span))): SpanKind {
  for (const convention of conventions) {
    const kind = convention.kind(span)
    if (kind) return kind
  }
  return 'other'
}

export function projectOf({ resource, attributes }: Span): string {
  return (
    textAt(resource, PROJECT_KEY) ?? textAt(attributes, PROJECT_KEY) ?? textAt(resource, 'service.name') ?? 'default'
  )
}

export function readSpan(span: Span): { span: Span; kind: SpanKind; facts: SpanFacts } {
  const conventions = conventionsOf(marksOn(span))
  const kind = kindOf(span, conventions)
  return { span, kind, facts: readFacts(span, kind, conventions) }
}

export function readFacts(
  sent: Span,
  kind: SpanKind,
  conventions: Convention[] = conventionsOf(marksOn(sent)),
): SpanFacts {
  const facts: Record<string, unknown> = {}
  let span = sent
  for (const convention of conventions) {
    span = convention.mend?.(span) ?? span
    const read: Record<string, unknown> = convention.read(span, kind) as never
    for (const name in read) {
      const value = read[name]
      // An empty error says that the span failed; a later convention may know why.
      if (value !== undefined && (facts[name] === undefined || (name === 'error' && facts[name] === '')))
        facts[name] = value
    }
  }
  return facts
}

export function partInTurn(record: Span): PartInTurn | undefined {
  for (const convention of conventionsOf(marksOn(record))) {
    const part = convention.partInTurn?.(record)
    if (part) return part
  }
  return undefined
}

export function tell(records: Span[]): Told[] {
  const bits = records.reduce((all, record) => all | marksOn(record), 0)
  return conventionsOf(bits).flatMap((convention) => convention.tell?.(records) ?? [])
}

export function dialectOf(span: Span): string | null {
  const own = conventionsOf(marksOn(span)).find((convention) =>
    span.log ? convention.partInTurn?.(span) : convention.kind(span),
  )
  return own?.id ?? (span.log && span.name.startsWith('gen_ai.') ? genAi.id : null)
}

export const isSetting: (key: string) => boolean = memoise(
  (key) => !CONVENTIONS.some((convention) => convention.notSettings.test(key)),
)

/** What to switch on, in the sender's own terms where it has some. */
export function remedyFor(gap: Gap, dialect: string | null): string | undefined {
  // What records a turn's answer also records the calls that it asked for.
  if (gap === 'tool-calls') return remedyFor('answers', dialect)
  const own = CONVENTIONS.find((convention) => convention.id === dialect)
  return own?.remedies[gap] ?? otel.remedies[gap] ?? genAi.remedies[gap]
}
