import type { Span } from '../../store/span.ts'
import { textAt } from './attributes.ts'
import type { Convention } from './convention.ts'

/** What OpenTelemetry defines for any span: failure, session and user. */
export const otel: Convention = {
  id: 'otel',
  kind: () => undefined,
  read: (span) => ({
    sessionId: textAt(span.attributes, 'session.id') ?? textAt(span.resource, 'session.id'),
    userId: textAt(span.attributes, 'user.id', 'enduser.id') ?? textAt(span.resource, 'user.id', 'enduser.id'),
    error: errorOf(span),
  }),
}

/** An exception event alone is no failure: spans also record the exceptions that they recover from. */
function errorOf({ status, statusMessage, attributes, events }: Span): string | undefined {
  const errorType = textAt(attributes, 'error.type')
  if (status !== 'error' && !errorType) return undefined
  const exception = events.findLast((event) => event.name === 'exception')?.attributes ?? {}
  return (
    statusMessage ??
    textAt(exception, 'exception.message', 'exception.type') ??
    textAt(attributes, 'error.message') ??
    errorType ??
    ''
  )
}
