import { groupBy } from '../../store/group.ts'
import { isObject, type Json } from '../../store/json.ts'
import type { Span } from '../../store/span.ts'
import { CHOSEN_SETTING, identityAt, inOrderOfTime, objectIn, payloadText, structured, textAt } from './attributes.ts'
import type { Convention, Part, SpanFacts, Told } from './convention.ts'
import { genAi } from './genai.ts'
import { readCall, readContent, readConversation, readMessages } from './messages.ts'

const TYPE_KEY = 'mastra.span.type'
const METADATA = 'mastra.metadata.'
/** What stands for a tool call or a result in the prompt that a model call's span records. */
const PLACEHOLDER = /^\[tool(-result)?: [^\]\n]*\]$\n?/gm

/** Mastra writes the GenAI conventions, but keeps much of a model call on the spans around it. */
export const mastra: Convention = {
  id: 'mastra',
  marks: /^mastra\./,
  notSettings: new RegExp(
    String.raw`^mastra\.(?!tags$|metadata\.(?!runId|resourceId|headers|body|modelMetadata)${CHOSEN_SETTING})`,
  ),
  remedies: {
    arguments: 'leave hideInput off in the tracingOptions of the call',
    results: 'leave hideOutput off in the tracingOptions of the call',
    questions: 'leave hideInput off in the tracingOptions of the call',
    answers: 'leave hideOutput off in the tracingOptions of the call, and model_step out of excludeSpanTypes',
  },

  kind: (span) => (TYPE_KEY in span.attributes ? (genAi.kind(span) ?? 'step') : undefined),

  read({ attributes }, kind) {
    const type = textAt(attributes, TYPE_KEY)
    if (!type) return {}
    const named = identityAt(attributes, METADATA)
    return {
      sessionId: textAt(attributes, 'gen_ai.conversation.id') ?? named.sessionId,
      userId: named.userId ?? textAt(attributes, `${METADATA}resourceId`),
      // It names the API too, as in `openai.chat`.
      provider: textAt(attributes, 'gen_ai.provider.name')?.split('.')[0],
      ...(kind === 'model'
        ? { input: withoutPlaceholders(readMessages(attributes['gen_ai.input.messages'], 'user')) }
        : readStep(type, attributes[`mastra.${type}.input`], attributes[`mastra.${type}.output`])),
      ...(type === 'agent_run' && {
        input: readTask(attributes[`mastra.${type}.input`], attributes['gen_ai.system_instructions']),
      }),
    }
  },

  tell(records) {
    const spans = inOrderOfTime(records.filter(({ log, attributes }) => !log && TYPE_KEY in attributes))
    const children = groupBy(spans, ({ parentSpanId }) => parentSpanId)
    return ofType(spans, 'model_step').flatMap((step) => tellStep(step, children.get(step.spanId) ?? []))
  },
}

function ofType(spans: Span[], type: string): Span[] {
  return spans.filter(({ attributes }) => attributes[TYPE_KEY] === type)
}

/** The step has the reply of its last model call. A processor that ran before that has the prompt in full. */
function tellStep(step: Span, children: Span[]): Told[] {
  const call = ofType(children, 'model_inference').at(-1)
  if (!call || genAi.kind(call) !== 'model') return []
  const abridged = structured(call.attributes['gen_ai.input.messages'])
  const prompt = ofType(children, 'processor_run')
    .map(({ attributes }) => objectIn(attributes['mastra.processor_run.input']).prompt)
    .findLast((full) => Array.isArray(full) && Array.isArray(abridged) && full.length === abridged.length)
  const facts = {
    input: readConversation(prompt, 'user'),
    output: readReply(step.attributes['mastra.model_step.output']),
  }
  return [{ by: call, kind: 'model', facts }]
}

function readStep(type: string, input: Json | undefined, output: Json | undefined): SpanFacts {
  const raw = { rawInput: payloadText(input), rawOutput: payloadText(output) }
  if (!/^(agent_run|model_generation|model_step)$/.test(type)) return raw
  // A whole run lists all its calls, and its text is what came after them.
  const reply = readReply(output)
  const isText = (part: Part): number => Number(part.type === 'text')
  return {
    ...raw,
    input: withoutPlaceholders(readConversation(structured(input), 'user')),
    output: type === 'model_step' ? reply : reply?.toSorted((a, b) => isText(a) - isText(b)),
  }
}

function readTask(task: Json | undefined, instructions: Json | undefined): Part[] | undefined {
  const said = readMessages(task, 'user')
  return said && [...(readMessages(instructions, 'system') ?? []), ...said]
}

function readReply(sent: Json | undefined): Part[] | undefined {
  const { text, object, toolCalls } = objectIn(sent)
  if (text === undefined && object === undefined && toolCalls === undefined) return undefined
  const calls = [toolCalls].flat().filter(isObject)
  return [
    ...readContent(text || payloadText(object), 'assistant'),
    ...calls.map((call) => readCall(isObject(call.payload) ? call.payload : call)),
  ]
}

function withoutPlaceholders(parts: Part[] | undefined): Part[] | undefined {
  return parts?.flatMap((part) => {
    if (part.type === 'call' || (part.type === 'text' && part.role !== 'assistant')) return part
    const text = part.text.replace(PLACEHOLDER, '')
    return text === part.text ? part : text.trim() ? { ...part, text: text.trimEnd() } : []
  })
}
