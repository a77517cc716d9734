import type { IntakeCounts } from '../../collector/intake.ts'
import { formatCount } from '../../store/format.ts'
import type { Client } from '../client.ts'
import type { Check } from './check.ts'

type Reason = keyof IntakeCounts['refused']

const REASONS: Record<Reason, [why: string, fix: string]> = {
  key: ['for a missing or wrong key', 'Set OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20KEY for your agent.'],
  unsupported: ['for the content type or compression', 'Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf for your agent.'],
  malformed: ['as not being OTLP', "Your exporter's log has the cause."],
  wrong_method: ['as not being a POST', 'An exporter must POST to /v1/traces. A browser gets the same refusal there.'],
  too_large: ['as too large', 'Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE for your agent.'],
  overload: ['while the queue was full', 'Exporters send these again for a while. If it lasts, see docs/scaling.md.'],
  store: ['because the store could not be written to', "The server's log has the cause."],
}

const COUNTER = /^tracehound_(requests_refused|spans_rejected)_total\{reason="(\w+)"\} ([1-9]\d*)$/gm

/** What a running server has turned away since it started. Exporters mostly keep quiet about it. */
export async function checkRefusals(client: Client): Promise<Check[]> {
  const metrics = await (await client.fetch('/metrics')).text()
  const checks: Check[] = []
  let leftOut = 0
  for (const [, counter, reason, count] of metrics.matchAll(COUNTER)) {
    if (counter === 'spans_rejected') leftOut += Number(count)
    else if (Object.hasOwn(REASONS, reason ?? '')) {
      const [why, fix] = REASONS[reason as Reason]
      const text = `Since it started, the server has refused ${formatCount(Number(count), 'request')} ${why}.`
      checks.push({ subject: 'traces', state: 'note', text, fix })
    }
  }
  if (leftOut === 0) return checks
  const text = `Since it started, the server has left out ${formatCount(leftOut, 'span')} of the requests that it took.`
  return [...checks, { subject: 'traces', state: 'note', text, fix: "Your exporter's log has the cause of each." }]
}
