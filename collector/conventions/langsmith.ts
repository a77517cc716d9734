import { decodeJson, isObject, type Json } from '../../store/json.ts'
import type { Attributes, SpanKind } from '../../store/span.ts'
import { CHOSEN_SETTING, identityAt, structured, textAt, without } from './attributes.ts'
import type { Convention, SpanFacts } from './convention.ts'
import { readModelFunction, readStepFunction, readToolFunction } from './functions.ts'
import { decodePython } from './python.ts'
import { readProviderUsage } from './usage.ts'

const KIND_KEY = 'langsmith.span.kind'
const METADATA = 'langsmith.metadata.'
const [INPUTS, OUTPUTS] = ['langsmith.inputs', 'langsmith.outputs']

const KINDS = new Map<string, SpanKind>([
  ['llm', 'model'],
  ['tool', 'tool'],
  ['retriever', 'retrieval'],
  ['embedding', 'embedding'],
])

const show = (side: string): string =>
  `unset LANGSMITH_HIDE_${side.toUpperCase()}, and leave hide_${side} off in the Client`

/** The OpenTelemetry export of LangSmith's SDK. What it calls a trace's session is the LangSmith project. */
export const langSmith: Convention = {
  id: 'langsmith',
  marks: /^langsmith\./,
  notSettings: new RegExp(
    String.raw`^langsmith\.(?!metadata\.(?!LANG|_|model(_name)?$|usage_metadata$)${CHOSEN_SETTING})`,
  ),
  remedies: {
    arguments: show('inputs'),
    results: show('outputs'),
    questions: show('inputs'),
    answers: show('outputs'),
    'tool-spans': 'decorate each tool with @traceable(run_type="tool")',
    tokens: 'wrap the client with wrap_openai() or wrap_anthropic(), or return usage_metadata from the llm run',
  },

  kind({ attributes }) {
    const type = textAt(attributes, KIND_KEY)
    return type ? (KINDS.get(type.toLowerCase()) ?? 'step') : undefined
  },

  // The GenAI keys for a prompt and a reply hold any run's inputs and outputs, and the provider is a guess.
  mend(span) {
    if (!(KIND_KEY in span.attributes)) return span
    const { 'gen_ai.prompt': inputs, 'gen_ai.completion': outputs, ...others } = span.attributes
    const attributes = without(others, (key, value) => key === 'gen_ai.system' && value === 'langchain')
    return { ...span, attributes: { ...attributes, [INPUTS]: opened(inputs), [OUTPUTS]: opened(outputs) } }
  },

  read({ attributes }, kind) {
    if (!(KIND_KEY in attributes)) return {}
    const [input, output] = [attributes[INPUTS] ?? undefined, attributes[OUTPUTS] ?? undefined]
    return {
      ...identityAt(attributes, METADATA),
      agent: textAt(attributes, `${METADATA}lc_agent_name`),
      ...(kind === 'tool'
        ? readToolFunction(input, output)
        : kind === 'model'
          ? readModel(attributes, readModelFunction(input, output))
          : readStepFunction(input, output)),
    }
  },
}

/** Hidden inputs and outputs are `{}`, and a value that is no dict is put in one. */
function opened(sent: Json | undefined): Json {
  const value = structured(fromBytes(sent))
  if (!isObject(value)) return value ?? null
  const keys = Object.keys(value).join()
  return keys === '' ? null : keys === 'output' || keys === 'outputs' ? (value[keys] ?? null) : value
}

/** Some releases send the JSON as bytes, which are stored in base64. There `{"` begins with `ey`. */
function fromBytes(sent: Json | undefined): Json | undefined {
  if (typeof sent !== 'string' || !/^(ey|e30=$)/.test(sent)) return sent
  return decodeJson(Buffer.from(sent, 'base64').toString()) ?? sent
}

function readModel(attributes: Attributes, exchange: SpanFacts): SpanFacts {
  const counts = {
    input_tokens: attributes['gen_ai.usage.input_tokens'] ?? null,
    output_tokens: attributes['gen_ai.usage.output_tokens'] ?? null,
    input_token_details: decodePython(textAt(attributes, 'gen_ai.usage.input_token_details') ?? '') ?? null,
  }
  const isDetailed = counts.input_token_details !== null
  return {
    ...exchange,
    provider: textAt(attributes, `${METADATA}ls_provider`),
    requestModel: textAt(attributes, `${METADATA}ls_model_name`) ?? exchange.requestModel,
    usage:
      readProviderUsage(attributes[`${METADATA}usage_metadata`]) ??
      exchange.usage ??
      (isDetailed ? readProviderUsage(counts) : undefined),
  }
}
