import type { Span } from '../../store/span.ts'
import { payloadText, structured, textAt, without } from './attributes.ts'
import type { Convention, SpanFacts } from './convention.ts'
import { genAi, PROVIDER_KEYS } from './genai.ts'
import { detailsIn, fieldsOfAll } from './genai-events.ts'
import { readMessages, resultText } from './messages.ts'

const HIDDEN = '[REDACTED]'
const TEAMS = /^invoke_(swarm|graph)$/

const unredact = (names: string): string =>
  `take gen_ai_unredacted_attributes out of OTEL_SEMCONV_STABILITY_OPT_IN, or add ${names} to it`

/** Strands Agents, for TypeScript and Python. It writes the GenAI conventions, with Bedrock's blocks in span events. */
export const strands: Convention = {
  id: 'strands',
  marks: /^gen_ai\.event\.start_time$/,
  notSettings: /^(system_prompt$|(agent|event)_loop\.|tool\.status$)/,
  remedies: {
    arguments: unredact('gen_ai.tool.call.arguments and gen_ai.input.messages'),
    results: unredact('gen_ai.tool.call.result and gen_ai.output.messages'),
    questions: unredact('gen_ai.input.messages'),
    answers: unredact('gen_ai.output.messages'),
    'tool-definitions': 'add gen_ai_tool_definitions to OTEL_SEMCONV_STABILITY_OPT_IN',
  },

  kind(span) {
    if (!isOwn(span)) return undefined
    return TEAMS.test(textAt(span.attributes, 'gen_ai.operation.name') ?? '') ? 'agent' : (genAi.kind(span) ?? 'step')
  },

  // It gives its own name or the service's as the provider. And hidden content would make all calls look alike.
  mend(span) {
    if (!isOwn(span)) return span
    return {
      ...span,
      attributes: without(span.attributes, (key, value) => value === HIDDEN || PROVIDER_KEYS.includes(key)),
      events: span.events.filter(({ attributes }) => !Object.values(attributes).includes(HIDDEN)),
    }
  },

  read: (span, kind) => (isOwn(span) && kind === 'tool' ? readTool(span) : {}),
}

/** Its scope is no sign: in TypeScript that is the service's name. */
function isOwn({ attributes }: Span): boolean {
  return 'gen_ai.event.start_time' in attributes
}

/** On a tool's span, the tool message holds the arguments and the choice holds the result. */
function readTool({ attributes, events }: Span): SpanFacts {
  const details = { ...detailsIn(events), ...attributes }
  const given = attributes['gen_ai.tool.call.arguments'] ?? fieldsOfAll(events, 'gen_ai.tool.message')[0]?.content
  const returned = attributes['gen_ai.tool.call.result'] ?? fieldsOfAll(events, 'gen_ai.choice').at(-1)?.message
  return {
    arguments:
      payloadText(given) ??
      readMessages(details['gen_ai.input.messages'], 'tool')?.find((part) => part.type === 'call')?.arguments,
    result:
      resultText(structured(returned)) ??
      readMessages(details['gen_ai.output.messages'], 'tool')?.find((part) => part.type === 'result')?.text,
    error: attributes['tool.status'] === 'error' ? '' : undefined,
  }
}
