import type { Gap } from '../../store/history.ts'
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

export function kindOf(span: Span): SpanKind {
  for (const convention of CONVENTIONS) {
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

export function readFacts(sent: Span, kind: SpanKind): SpanFacts {
  const facts: Record<string, unknown> = {}
  let span = sent
  for (const convention of CONVENTIONS) {
    span = convention.mend?.(span) ?? span
    for (const [name, value] of Object.entries(convention.read(span, kind))) {
      // An empty error says that the span failed; a later convention may know why.
      if (value !== undefined && (facts[name] === undefined || (name === 'error' && facts[name] === '')))
        facts[name] = value
    }
  }
  return facts
}

export function partInTurn(record: Span): PartInTurn | undefined {
  for (const convention of CONVENTIONS) {
    const part = convention.partInTurn?.(record)
    if (part) return part
  }
  return undefined
}

export function tell(records: Span[]): Told[] {
  return CONVENTIONS.flatMap((convention) => convention.tell?.(records) ?? [])
}

export function dialectOf(span: Span): string | null {
  const own = CONVENTIONS.find((convention) => (span.log ? convention.partInTurn?.(span) : convention.kind(span)))
  return own?.id ?? (span.log && span.name.startsWith('gen_ai.') ? genAi.id : null)
}

export function isSetting(key: string): boolean {
  return !CONVENTIONS.some((convention) => convention.notSettings.test(key))
}

/** What to switch on, in the sender's own terms where it has some. */
export function remedyFor(gap: Gap, dialect: string | null): string | undefined {
  // What records a turn's answer also records the calls that it asked for.
  if (gap === 'tool-calls') return remedyFor('answers', dialect)
  const own = CONVENTIONS.find((convention) => convention.id === dialect)
  return own?.remedies[gap] ?? otel.remedies[gap] ?? genAi.remedies[gap]
}
