import { z } from 'zod'
import { decodeJson, type Json, type JsonObject } from '../../store/json.ts'
import type { Reads } from '../../store/reads.ts'
import { type Attributes, type Span, timingOf } from '../../store/span.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { isoTime } from './numbers.ts'
import { findTurn } from './turn-outline.ts'

export function readSpan(reads: Reads): Tool {
  return defineTool({
    name: 'read_span',
    description: "One span or call, whole: a tool's arguments and result, a model's prompt and reply, an exception.",
    input: z.object({ turn_id: z.string(), id: z.string().describe('A call_id or span_id') }),
    async run(input) {
      const { turn, spans } = await findTurn(reads, input.turn_id)
      const id = input.id.trim().toLowerCase()
      const call = await reads.toolCall(turn.turnId, id)
      const outline = spans.find(({ spanId }) => spanId === id)
      const span = outline && (await reads.span(outline.traceId, id))
      if (!call && !span)
        throw new ToolError(`the turn has no span or call ${input.id}`, 'turn_outline gives the ids of its steps.')

      const value: JsonObject = {
        turn_id: turn.turnId,
        ...(call && {
          span_id: call.spanId,
          tool: call.tool,
          failed: call.failed,
          error: call.error,
          arguments: decoded(call.arguments),
          result: decoded(call.result),
        }),
        ...(span && describeSpan(span, [call?.arguments, call?.result])),
      }
      return { value }
    },
  })
}

function describeSpan(span: Span, shownAlready: unknown[]): JsonObject {
  const open = (attributes: Attributes): JsonObject =>
    Object.fromEntries(
      Object.entries(attributes).flatMap(([key, value]) =>
        shownAlready.includes(value) ? [] : [[key, decoded(value)]],
      ),
    )
  const { startTime, durationMs } = timingOf(span)
  return {
    span_id: span.spanId,
    parent_span_id: span.parentSpanId,
    name: span.name,
    kind: span.kind,
    start_time: isoTime(startTime),
    duration_ms: durationMs,
    status: span.status,
    status_message: span.statusMessage,
    attributes: open(span.attributes),
    events: span.events.map(({ name, attributes, body }) => ({
      name,
      attributes: open(attributes),
      ...(body && { body }),
    })),
    resource: span.resource,
    scope: span.scope,
  }
}

/** JSON that was sent as text is opened, so that a preview keeps its shape and jq can reach into it. */
function decoded(value: Json): Json {
  return typeof value === 'string' ? (decodeJson(value) ?? value) : value
}
