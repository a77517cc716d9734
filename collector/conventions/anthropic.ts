import type { Span } from '../../store/span.ts'
import { finishReasonOf, structured } from './attributes.ts'
import type { Convention } from './convention.ts'
import { genAi } from './genai.ts'
import { resultText } from './messages.ts'

const CAPTURE_CONTENT = 'set ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content'

/** What the Anthropic SDK's own spans add to the GenAI conventions. */
export const anthropic: Convention = {
  id: 'anthropic',
  marks: /^com\.anthropic\.sdk\./,
  notSettings: /^anthropic\.(tool_result\.|message\.|request\.id)/,
  remedies: {
    arguments: CAPTURE_CONTENT,
    results: CAPTURE_CONTENT,
    questions: CAPTURE_CONTENT,
    answers: CAPTURE_CONTENT,
  },

  kind: (span) => (isOwn(span) ? genAi.kind(span) : undefined),

  read(span, kind) {
    if (!isOwn(span)) return {}
    const { attributes, status } = span
    if (kind !== 'tool') return { finishReason: finishReasonOf(attributes['anthropic.message.stop_reason']) }
    const result = resultText(structured(attributes['anthropic.tool_result.content']))
    return { result, error: status === 'error' ? result : undefined }
  },
}

function isOwn({ scope }: Span): boolean {
  return scope.startsWith('com.anthropic.sdk.')
}
