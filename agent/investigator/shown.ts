import { decodeJson, isObject } from '../../store/json.ts'
import { type AgentEvent, callsIn, ofType } from '../harness/events.ts'
import type { Attempt } from './jobs/assignment.ts'

/** The turns whose content has reached the model. A result has not until the model has replied to it. */
export function turnsShown(events: readonly AgentEvent[]): Pick<Attempt, 'opened' | 'read'> {
  const lastReply = ofType(events, 'replied').at(-1)?.seq ?? 0
  const asked = new Map(callsIn(events).map((call) => [call.id, decodeJson(call.arguments)]))
  const opened = new Set<string>()
  const read = new Set<string>()
  const pagesOf = new Map<string, Set<unknown>>()
  for (const { ok, seq, callId, tool, text } of ofType(events, 'tool_done')) {
    const [given, result] = [asked.get(callId), decodeJson(text)]
    if (!ok || seq > lastReply || !isObject(given) || typeof given.turn_id !== 'string') continue
    const { turn_id = given.turn_id, page = 1, pages = 1 } = isObject(result) ? result : {}
    const turnId = String(turn_id).trim().toLowerCase()
    opened.add(turnId)
    if (tool !== 'read_turn') continue
    const seen = (pagesOf.get(turnId) ?? new Set()).add(page)
    pagesOf.set(turnId, seen)
    if (seen.size >= Number(pages)) read.add(turnId)
  }
  return { opened, read }
}
