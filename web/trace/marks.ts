import type { Finding, Severity, TurnDetail } from '../../api/types.ts'
import type { Message, ModelCall, ToolCall } from '../data/types.ts'
import { provingSpanIds } from '../findings/proof.ts'

/** Which findings point at what, worst first as the server sends them. */
export interface Marks {
  ofSpan(spanId: string): Finding[]
  ofToolCall(call: ToolCall): Finding[]
  ofModelCall(call: ModelCall): Finding[]
  ofMessage(message: Message): Finding[]
}

type Named = Record<'calls' | 'spans' | 'proof', Set<string>>

/** A turn that is slow all through would have a badge on every row. Its finding still leads to each span. */
function isPointed(finding: Finding): boolean {
  return finding.rule !== 'slow-turn' || provingSpanIds(finding).length <= 3
}

export function marksOf({ findings, toolCalls }: TurnDetail): Marks {
  const named = findings.filter(isPointed).map((finding) => ({
    finding,
    calls: new Set(finding.callIds),
    spans: new Set(finding.spanIds),
    proof: new Set(provingSpanIds(finding)),
  }))
  const where = (test: (ids: Named) => boolean): Finding[] => named.filter(test).map(({ finding }) => finding)
  const holdingTools = new Set(toolCalls.map((call) => call.spanId))
  // A finding about a tool call without a span names the model's span, but does not blame what the model said.
  const ofModel = (spanId: string): Finding[] =>
    where(
      ({ calls, proof }) => calls.has(spanId) || (proof.has(spanId) && (calls.size === 0 || !holdingTools.has(spanId))),
    )
  return {
    // A call with a span of its own has that span's id.
    ofSpan: (spanId) => where(({ calls, spans }) => spans.has(spanId) || calls.has(spanId)),
    // Calls recovered from messages share a span with their healthy siblings, so a span alone blames none of them.
    ofToolCall: ({ callId, spanId, source }) =>
      where(({ calls, spans }) => (calls.size > 0 ? calls.has(callId) : source === 'span' && spans.has(spanId))),
    ofModelCall: ({ spanId }) => ofModel(spanId),
    ofMessage: ({ role, spanId }) => (role === 'assistant' ? ofModel(spanId) : []),
  }
}

/** The colour of what these findings point at. One that is muted or marked wrong gives none. */
export function toneOf(findings: Finding[]): Severity | undefined {
  return findings.find(({ mark, muted }) => mark !== 'wrong' && !muted)?.severity
}
