import { type Context, Hono } from 'hono'
import { OWN_PROJECT } from '../agent/own-project.ts'
import type { Intake } from '../collector/intake.ts'
import { DAY } from '../store/buckets.ts'
import type { Services } from './services.ts'

type Sample = [labels: Record<string, string>, value: number]
/** The name says the type: a counter's ends in `_total`. */
type Metric = [name: string, help: string, samples: number | Sample[]]

export function metricRoutes(services: Services): Hono {
  return new Hono().get('/metrics', async (c) => {
    // The rest matters most while the store is down.
    const stored = await ofStore(services).catch(() => undefined)
    const metrics: Metric[] = [
      ...ofIngest(services.intake),
      ...ofBudget(services),
      ['tracehound_store_up', 'Whether the database could be read', stored ? 1 : 0],
      ...(stored ?? []),
    ]
    return sendMetrics(c, metrics)
  })
}

export function sendMetrics(c: Context, metrics: Metric[]): Response {
  return c.body(metrics.map(format).join(''), 200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' })
}

export function ofIngest(intake: Intake): Metric[] {
  const { queuedBytes, queueLimit, taken, refused, rejected } = intake.counts()
  const by = (label: string, counts: Record<string, number>): Sample[] =>
    Object.entries(counts).map(([value, count]) => [{ [label]: value }, count])
  return [
    ['tracehound_ingest_queue_bytes', 'Of requests that are being read or wait to be committed', queuedBytes],
    ['tracehound_ingest_queue_limit_bytes', 'Past this, requests are refused', queueLimit],
    ['tracehound_spans_taken_total', 'Spans committed, with those sent twice', taken.spans],
    ['tracehound_log_records_taken_total', 'Log records committed, with those sent twice', taken.logs],
    ['tracehound_requests_refused_total', 'OTLP requests refused whole', by('reason', refused)],
    ['tracehound_spans_rejected_total', 'Spans and log records left out of a request', by('reason', rejected)],
    ['process_resident_memory_bytes', 'Resident memory', process.memoryUsage.rss()],
  ]
}

function ofBudget({ spending }: Services): Metric[] {
  const { tokens, usd } = spending.today()
  const { dailyUsd, dailyTokens } = spending.limits()
  return [
    ['tracehound_budget_spent_usd', "Of today's budget for background work", usd ?? Number.NaN],
    ['tracehound_budget_limit_usd', 'The daily budget for background work', dailyUsd],
    ['tracehound_budget_spent_tokens', "Of today's budget for background work", tokens],
    ['tracehound_budget_limit_tokens', 'The daily budget for background work', dailyTokens],
  ]
}

async function ofStore({ telemetry, engine }: Services): Promise<Metric[]> {
  const since = Math.floor(Date.now() / DAY) * DAY
  const [pending, { waitingSince, spend }] = await Promise.all([
    engine.pending(),
    telemetry.vitals({ project: OWN_PROJECT, since }),
  ])
  const lagMs = waitingSince === null ? 0 : Math.max(0, Date.now() - waitingSince)
  const tokens = spend.flatMap(({ model, inputTokens, outputTokens }): Sample[] => [
    [{ model, direction: 'input' }, inputTokens],
    [{ model, direction: 'output' }, outputTokens],
  ])
  return [
    ['tracehound_scan_pending_turns', 'Turns that wait to be scanned', pending],
    ['tracehound_scan_lag_seconds', 'The age of the oldest span that waits to be scanned', lagMs / 1000],
    [
      'tracehound_model_spend_today_usd',
      "Tracehound's own model calls since midnight UTC",
      spend.map(({ model, usd }) => [{ model }, usd]),
    ],
    ['tracehound_model_spend_today_tokens', "Tracehound's own model calls since midnight UTC", tokens],
  ]
}

function format([name, help, samples]: Metric): string {
  const quote = (value: string): string => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`
  const lines = (typeof samples === 'number' ? [[{}, samples] as Sample] : samples).map(([labels, value]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quote(text)}`)
    return `${name}${pairs.length > 0 ? `{${pairs}}` : ''} ${value}\n`
  })
  return `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n${lines.join('')}`
}
