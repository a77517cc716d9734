// The process that a server starts to load the demo: see cli/demo-agent.ts.
import { setTimeout as sleep } from 'node:timers/promises'
import type { DemoMessage } from '../cli/demo-agent.ts'
import { apiAt } from './simulation/api.ts'
import { runExperiment } from './simulation/experiment.ts'
import { sendWeek } from './simulation/week.ts'

const [url = '', endsAt] = process.argv.slice(2)
/** A server with steady traffic may never be without pending turns. */
const SCAN_TIMEOUT_MS = 30_000

// A server that is killed cannot end this process itself.
process.on('disconnect', () => process.exit(1))

function tell(message: DemoMessage): Promise<unknown> {
  return new Promise((sent) => process.send?.(message, sent))
}

async function orFail(what: string, work: Promise<unknown>): Promise<void> {
  await work.catch(async (error: Error) => {
    await tell({ failure: `${what} stopped: ${error.message.replace(/\.$/, '')}.` })
    process.exit(1)
  })
}

async function scanned(): Promise<void> {
  await tell({ state: 'scanning', progress: null })
  const deadline = Date.now() + SCAN_TIMEOUT_MS
  while ((await apiAt(url)('GET /api/health')).pendingTurns > 0 && Date.now() < deadline) await sleep(100)
}

await orFail(
  `The export to ${url}`,
  sendWeek(url, Number(endsAt), (progress) => tell({ state: 'sending', progress })),
)
await orFail(
  "The demo's experiment",
  scanned().then(() => runExperiment(url, (progress) => tell({ state: 'evaluating', progress }))),
)
process.exit(0)
