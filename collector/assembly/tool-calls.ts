import { stableId } from '../../store/ids.ts'
import { decodeJson, isObject } from '../../store/json.ts'
import { endTimeOf } from '../../store/span.ts'
import type { ToolCall } from '../../store/turn.ts'
import { toolNameOf } from './calls.ts'
import { errorInResult, summariseError } from './failure.ts'
import { matchSpansToRequests } from './matching.ts'
import type { ToolRequest } from './requests.ts'
import type { SpanNode } from './tree.ts'

/** A tool call that has yet to be placed in its turn, with the span that it sorts by. */
export interface FoundToolCall {
  call: Omit<ToolCall, 'position' | 'episode' | 'scope'>
  node: SpanNode
}

/** Each tool call once, whether a span, messages or both told of it. */
export function findToolCalls(spans: SpanNode[], requests: ToolRequest[]): Record<'found' | 'unrun', FoundToolCall[]> {
  const matches = matchSpansToRequests(spans, requests)
  const matched = new Set(matches.values())
  // Where tools do get spans, a request with neither a span nor a result was not carried out, or not yet.
  const ran = ({ call }: FoundToolCall): boolean => call.result !== null || spans.length === 0
  const spanless = requests.filter((request) => !matched.has(request)).map(fromMessages)
  return {
    found: [...spans.map((node) => fromSpan(node, matches.get(node))), ...spanless.filter(ran)],
    unrun: spanless.filter((request) => !ran(request)),
  }
}

function fromSpan(node: SpanNode, request: ToolRequest | undefined): FoundToolCall {
  const { facts, span } = node
  const result = facts.result ?? request?.result?.text
  const error =
    facts.error === ''
      ? (errorInResult(result ?? '') ?? result ?? '')
      : (facts.error ?? errorOf(node, toolNameOf(node), result, request))
  const hasNamedArguments = facts.arguments !== undefined && isObject(decodeJson(facts.arguments))
  return {
    node,
    call: {
      callId: span.spanId,
      spanId: span.spanId,
      agent: node.agent,
      startTime: node.startTime,
      durationMs: node.durationMs,
      tool: toolNameOf(node),
      arguments: (hasNamedArguments ? facts.arguments : (request?.call.arguments ?? facts.arguments)) ?? null,
      result: result ?? null,
      resultSize: facts.resultSize ?? null,
      resultIsData: facts.resultsAreData ?? false,
      failed: error !== undefined,
      error: error ? summariseError(error) : null,
      source: 'span',
      providerCallId: facts.toolCallId ?? request?.call.id ?? null,
      requestedBy: request?.by.span.spanId ?? null,
    },
  }
}

function fromMessages(request: ToolRequest): FoundToolCall {
  const { by, call, result } = request
  const error = errorOf(by, call.tool, result?.text, request)
  return {
    node: by,
    call: {
      callId: stableId(by.span.spanId, request.index),
      spanId: by.span.spanId,
      agent: by.agent,
      startTime: endTimeOf(by),
      durationMs: null,
      tool: call.tool,
      arguments: call.arguments ?? null,
      result: result?.text ?? null,
      resultSize: null,
      resultIsData: by.facts.resultsAreData ?? false,
      failed: result ? error !== undefined : null,
      error: error ? summariseError(error) : null,
      source: 'messages',
      providerCallId: call.id ?? null,
      requestedBy: by.span.spanId,
    },
  }
}

function errorOf(
  { facts }: SpanNode,
  tool: string,
  result: string | undefined,
  request: ToolRequest | undefined,
): string | undefined {
  if (request?.result?.failed) return request.result.text
  return result === undefined || facts.resultsAreData ? undefined : errorInResult(result, tool)
}
