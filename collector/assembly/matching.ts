import { groupBy } from '../../store/group.ts'
import { canonicalText, decodeJson, isObject } from '../../store/json.ts'
import { toolNameOf } from './calls.ts'
import type { ToolRequest } from './requests.ts'
import type { SpanNode } from './tree.ts'

type Described = { tool: string; id: string | undefined; arguments: string | undefined }

/** From the surest sign that a span and a request are one call, to the weakest. Many tool spans have no call id. */
const SIGNS: ((call: Described) => string | undefined)[] = [
  ({ tool, id }) => id && `${tool} ${id}`,
  ({ id }) => id,
  ({ tool, arguments: text }) => text && `${tool} ${canonicalText(text)}`,
  ({ tool, arguments: text }) => text && `${tool} ${bareValue(text)}`,
  ({ tool }) => tool,
]

/** Finds for each tool span the request that it carried out. Both lists are in order of time. */
export function matchSpansToRequests(spans: SpanNode[], requests: ToolRequest[]): Map<SpanNode, ToolRequest> {
  const matches = new Map<SpanNode, ToolRequest>()
  const taken = new Set<ToolRequest>()
  for (const sign of SIGNS) {
    const open = spans.filter((span) => !matches.has(span))
    if (open.length === 0 || taken.size === requests.length) break
    const bySign = groupBy(
      requests.filter((request) => !taken.has(request)),
      (request) => sign(request.call),
    )
    for (const [key, group] of groupBy(open, (span) => sign(describe(span)))) {
      const candidates = key === undefined ? undefined : bySign.get(key)
      if (!candidates) continue
      // Ids get reused, so time decides among equals. With only one of each, a skewed clock must not part them.
      const certain = group.length === 1 && candidates.length === 1 && key?.endsWith(group[0].facts.toolCallId ?? '\0')
      for (const [span, request] of certain ? [[group[0], candidates[0]] as const] : pairByTime(group, candidates)) {
        matches.set(span, request)
        taken.add(request)
      }
    }
  }
  return matches
}

function describe(node: SpanNode): Described {
  return { tool: toolNameOf(node), id: node.facts.toolCallId, arguments: node.facts.arguments }
}

/** LangChain records the only argument of a tool without its name. */
function bareValue(text: string): string {
  const decoded = decodeJson(text)
  const [only, ...others] = isObject(decoded) ? Object.values(decoded) : []
  return typeof only !== 'object' && only !== undefined && others.length === 0 ? String(only) : text
}

/** Each span takes the first free request of the latest model call that began before it. */
function* pairByTime(spans: SpanNode[], requests: ToolRequest[]): Generator<readonly [SpanNode, ToolRequest]> {
  const upcoming = [...groupBy(requests, (request) => request.by.startTime)].reverse()
  const begun: ToolRequest[] = []
  for (const span of spans) {
    for (let batch = upcoming.at(-1); batch && batch[0] <= span.startTime; batch = upcoming.at(-1)) {
      for (const request of batch[1].toReversed()) begun.push(request)
      upcoming.pop()
    }
    const request = begun.pop()
    if (request) yield [span, request]
  }
}
