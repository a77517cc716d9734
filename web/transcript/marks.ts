import type { Finding } from '../../api/types.ts'
import type { Message, ToolCall } from '../data/types.ts'

/** Which findings point at what, worst first as the server sends them. */
export interface Marks {
  ofSpan(spanId: string): Finding[]
  ofToolCall(call: ToolCall): Finding[]
  ofMessage(message: Message): Finding[]
}

export function marksOf(findings: Finding[]): Marks {
  const named = findings.map((finding) => ({
    finding,
    calls: new Set(finding.callIds),
    spans: new Set(finding.spanIds),
  }))
  const where = (test: (ids: { calls: Set<string>; spans: Set<string> }) => boolean): Finding[] =>
    named.filter(test).map(({ finding }) => finding)
  return {
    // A call with a span of its own has that span's id.
    ofSpan: (spanId) => where(({ calls, spans }) => spans.has(spanId) || calls.has(spanId)),
    // Calls recovered from messages share a span with their healthy siblings, so a span alone blames none of them.
    ofToolCall: ({ callId, spanId, source }) =>
      where(({ calls, spans }) => (calls.size > 0 ? calls.has(callId) : source === 'span' && spans.has(spanId))),
    ofMessage: ({ role, spanId }) => (role === 'assistant' ? where(({ calls }) => calls.has(spanId)) : []),
  }
}
