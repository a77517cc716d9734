import type { Span } from '../../store/span.ts'
import { textAt } from './attributes.ts'
import type { Convention } from './convention.ts'

/** What OpenTelemetry defines for any span: failure, session and user. */
export const otel: Convention = {
  id: 'otel',
  notSettings: /^(session\.id|(end)?user\.id|error\.|exception\.|process\.pid)/,
  remedies: {
    dialect: 'if these are agent runs, instrument them with the GenAI conventions, OpenInference or the Vercel AI SDK',
    spans: 'export traces as well as logs',
    'tool-spans': 'wrap each tool in a span of its own',
    roots: 'export the span around each turn, and flush the exporter before the process exits',
    attributes: 'raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT from its default of 128',
    prices: 'add the models under "prices" in tracehound.yaml',
  },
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
  const message =
    statusMessage ?? textAt(exception, 'exception.message', 'exception.type') ?? textAt(attributes, 'error.message')
  // An HTTP status says more about the cause than most messages do.
  const httpStatus = [errorType, textAt(attributes, 'http.response.status_code')].find((code) =>
    /^[45]\d\d$/.test(code ?? ''),
  )
  if (message && httpStatus && !message.includes(httpStatus)) return `${httpStatus} ${message}`
  return message ?? errorType ?? httpStatus ?? ''
}
