import type { Recording } from '../../store/recording.ts'
import type { Span } from '../../store/span.ts'

export function recordingOf(_spans: [Span, ...Span[]]): Recording {
  return {}
}
