import type { Span } from '../../store/span.ts'
import type { CallPart, Part, SpanFacts, Told } from './convention.ts'

// What the dialects of the coding agents have in common.

/** Rules know a wait for a person by its name. */
const APPROVAL = 'waiting for approval'

export function saying(role: 'user' | 'assistant', text: string | undefined): Part[] | undefined {
  return text ? [{ type: 'text', role, text }] : undefined
}

export function chatName({ requestModel }: SpanFacts): string {
  return requestModel ? `chat ${requestModel}` : 'chat'
}

export function startOf({ by, startNs }: Told): bigint {
  return startNs ?? by.startNs
}

export function tellWait(by: Span, startNs: bigint, endNs: bigint): Told {
  return { by, kind: 'step', name: APPROVAL, startNs, endNs, facts: {} }
}

/** Their logs leave out what a reply asked for, but the tool calls that followed show it. */
export function withCalls(facts: SpanFacts, tools: Told[]): SpanFacts {
  if (tools.length === 0 || facts.output?.some(({ type }) => type === 'call')) return facts
  const calls = tools.map(
    ({ name = '', facts }): CallPart => ({
      type: 'call',
      id: facts.toolCallId,
      tool: name,
      arguments: facts.arguments,
    }),
  )
  return { ...facts, finishReason: 'tools', output: [...(facts.output ?? []), ...calls] }
}

/** A silent 1 is how `grep` and `test` say no. */
export function hasCommandFailed(exitCode: number, output: string): boolean {
  return exitCode !== 0 && (exitCode !== 1 || output.trim() !== '')
}
