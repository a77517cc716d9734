import { type AgentEvent, lastRun, ofType } from './events.ts'

const MAX_EQUAL_FAILURES = 6

/**
 * Names the limit once the latest replies are all the same calls, and all failed. A weak model would keep that up until
 * the last step. Calls that succeed are let be, since waiting for a task looks the same.
 */
export function limitIfStuck(events: readonly AgentEvent[]): string | undefined {
  const run = lastRun(events)
  const failed = new Set(ofType(run, 'tool_done').flatMap(({ ok, callId }) => (ok ? [] : callId)))
  const latest = ofType(run, 'replied').slice(-MAX_EQUAL_FAILURES)
  const failing = latest.filter(({ calls }) => calls.length > 0 && calls.every(({ id }) => failed.has(id)))
  const kinds = new Set(failing.map(({ calls }) => JSON.stringify(calls.map((call) => [call.tool, call.arguments]))))
  const isStuck = failing.length === MAX_EQUAL_FAILURES && kinds.size === 1
  return isStuck ? `the limit of ${MAX_EQUAL_FAILURES} tries of a call that fails` : undefined
}
