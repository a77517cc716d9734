import { groupBy } from '../../store/group.ts'
import { isObject, type Json } from '../../store/json.ts'
import type { Attributes, Span } from '../../store/span.ts'
import { finishReasonOf, inOrderOfTime, objectIn, payloadText, textAt } from './attributes.ts'
import type { CallPart, Convention, Part, SpanFacts, Told } from './convention.ts'
import { readCall, readContent } from './messages.ts'
import { openInference } from './openinference.ts'
import { decodePython } from './python.ts'

const FINAL_ANSWER = 'final_answer'
const INTERPRETER = 'python_interpreter'
const ROLES = new Map<Json, string>([
  ['tool-call', 'assistant'],
  ['tool-response', 'tool'],
])
const CALLS = /^Calling tools:\n/
const CODE = /<code>(.*?)(?:<\/code>|$)|```(?:py|python)\n(.*?)(?:```|$)/s

/** What smolagents means by the spans that OpenInference's instrumentor writes for it. */
export const smolagents: Convention = {
  id: 'smolagents',
  marks: /\.smolagents$/,
  notSettings: /^smolagents\.(?!max_steps)/,
  remedies: {
    ...openInference.remedies,
    'tool-definitions': 'a CodeAgent lists its tools only in its prompt; a ToolCallingAgent sends their definitions',
  },

  kind: (span) => (!isOwn(span) ? undefined : isFinalAnswer(span) ? 'step' : openInference.kind(span)),
  mend,

  read(span, kind) {
    if (!isOwn(span)) return {}
    const { attributes, name } = span
    if (kind === 'model') return readModel(span)
    if (kind === 'tool') return { arguments: argumentsOf(attributes) }
    // A step's output is what its tools or its code printed, and nothing said to the user.
    if (kind !== 'agent') return { output: [], rawOutput: outputOf(span) }
    const [task, answer] = [objectIn(attributes['input.value']).task, outputOf(span)]
    return {
      agent: name.replace(/\.run$/, ''),
      input: task ? readContent(task, 'user') : undefined,
      output: answer ? readContent(answer, 'assistant') : undefined,
    }
  },

  tell(records) {
    const spans = inOrderOfTime(records.filter((record) => isOwn(record) && !record.log))
    const children = groupBy(spans, ({ parentSpanId }) => parentSpanId)
    return spans.flatMap((step): Told[] => {
      const inside = /^Step \d+$/.test(step.name) ? (children.get(step.spanId) ?? []) : []
      const model = inside.findLast((span) => openInference.kind(span) === 'model')
      const tools = inside.filter((span) => openInference.kind(span) === 'tool')
      const output = model && withActions(readModel(mend(model)).output ?? [], step, tools)
      return model && output?.length ? [{ by: model, kind: 'model', facts: { output } }] : []
    })
  },
}

function isOwn({ scope }: Span): boolean {
  return scope === 'openinference.instrumentation.smolagents'
}

function isFinalAnswer({ attributes }: Span): boolean {
  return attributes['tool.name'] === FINAL_ANSWER
}

function mend(span: Span): Span {
  if (!isOwn(span)) return span
  const entries = Object.entries(span.attributes).map(([key, value]) => [
    key,
    (key.endsWith('.message.role') && ROLES.get(value)) || value,
  ])
  return { ...span, attributes: Object.fromEntries(entries) }
}

function outputOf(span: Span): string | undefined {
  return openInference.read(span, 'tool').result
}

/** Code may pass arguments by position, which the order of the tool's parameters gives their names. */
function argumentsOf(attributes: Attributes): string | undefined {
  const { args, kwargs } = objectIn(attributes['input.value'])
  if (!Array.isArray(args) || !isObject(kwargs)) return undefined
  const names = Object.keys(objectIn(attributes['tool.parameters']))
  const [only] = args
  // A tool takes one dict of its parameters in their place.
  const isNamed = args.length === 1 && isObject(only) && Object.keys(only).every((key) => names.includes(key))
  const positional = isNamed ? only : Object.fromEntries(args.map((value, index) => [names[index] ?? index, value]))
  return payloadText({ ...positional, ...kwargs })
}

function readModel(span: Span): SpanFacts {
  const { input, output, usage, finishReason, responseModel } = openInference.read(span, 'model')
  // The provider's reply is there only as Python prints it.
  const raw = textAt(objectIn(span.attributes['output.value']), 'raw') ?? ''
  const cached = [...raw.matchAll(/\bcached_tokens=(\d{1,15})/g)].at(-1)?.[1]
  const reason = finishReason ?? finishReasonOf(/\bfinish_reason='(\w+)'/.exec(raw)?.[1])
  const stops = [objectIn(span.attributes['input.value']).stop_sequences].flat()
  const hasAnswered = output?.some(isAnswer) && reason === 'tools'
  const [, provider, model] = (span.name.startsWith('LiteLLM') && /^(\w+)\/(.+)$/.exec(responseModel ?? '')) || []
  return {
    // LiteLLM puts the provider before the model's name.
    provider,
    responseModel: model,
    input: input && withAnswersSaid(input.flatMap(readMemory)),
    output: output && withAnswersSaid(output),
    usage: usage && cached ? { ...usage, cachedInputTokens: usage.cachedInputTokens ?? Number(cached) } : usage,
    finishReason: hasAnswered ? 'stop' : reason,
    isAside: stops.includes('<end_plan>') || undefined,
  }
}

/** The history is all text, with a heading that says what each message is. */
function readMemory(part: Part): Part[] {
  if (part.type === 'call') return [part]
  if (part.type === 'result') return [{ ...part, text: part.text.replace(/^(Observation:|Call id: \S+)\n/, '') }]
  if (part.role === 'user') {
    const isNudge = part.text === 'Now proceed and carry out this plan.'
    return [{ ...part, role: isNudge ? 'tool' : 'user', text: part.text.replace(/^New task:\n/, '') }]
  }
  const calls = CALLS.test(part.text) ? decodePython(part.text.replace(CALLS, '')) : undefined
  return Array.isArray(calls) ? calls.filter(isObject).map(readCall) : [part]
}

function isAnswer(part: Part | undefined): boolean {
  return part?.type === 'call' && part.tool === FINAL_ANSWER
}

function withAnswersSaid(parts: Part[]): Part[] {
  return parts.flatMap((part, index) => {
    if (part.type === 'result' && isAnswer(parts[index - 1])) return []
    if (part.type !== 'call' || !isAnswer(part)) return [part]
    return readContent(payloadText(objectIn(part.arguments).answer) ?? part.arguments, 'assistant')
  })
}

/**
 * A reply with what it led to. Code asks for the tools that ran in its step. Where no tool's span tells what happened, as
 * when the code calls none or breaks, the code itself is the call, and the step has its result.
 */
function withActions(reply: Part[], step: Span, spans: Span[]): Part[] | undefined {
  const asked = reply.filter((part) => part.type === 'call')
  const tools = spans.filter((span) => !isFinalAnswer(span))
  const failed = step.status === 'error'
  const text = failed ? (step.statusMessage ?? '') : outputOf(step)
  const outcome = ({ id, tool }: CallPart): Part[] =>
    text === undefined ? [] : [{ type: 'result', id, tool, text, failed }]
  if (asked.length > 0)
    return asked.length === 1 && spans.length === 0 ? [...reply, ...asked.flatMap(outcome)] : undefined

  const ran = tools.map(({ attributes }) =>
    callOf(textAt(attributes, 'tool.name') ?? 'unknown', argumentsOf(attributes)),
  )
  const [, tagged, fenced] = CODE.exec(reply.find((part) => part.type === 'text')?.text ?? '') ?? []
  const code = (tagged ?? fenced)?.trim()
  const isExplained = failed
    ? tools.some(({ status }) => status === 'error')
    : spans.length > 0 || code?.includes(`${FINAL_ANSWER}(`)
  if (!code || isExplained) return ran.length > 0 ? [...reply, ...ran] : undefined
  const run = callOf(INTERPRETER, JSON.stringify({ code }))
  return [...reply, ...ran, run, ...outcome(run)]
}

function callOf(tool: string, given: string | undefined): CallPart {
  return { type: 'call', id: undefined, tool, arguments: given }
}
