// The process that a server starts to load the demo: see cli/demo-agent.ts.
import type { DemoMessage } from '../cli/demo-agent.ts'
import { sendWeek } from './simulation/week.ts'

const [url = '', endsAt] = process.argv.slice(2)

// A server that is killed cannot end this process itself.
process.on('disconnect', () => process.exit(1))

function tell(message: DemoMessage): Promise<unknown> {
  return new Promise((sent) => process.send?.(message, sent))
}

try {
  await sendWeek(url, Number(endsAt), (progress) => tell({ progress }))
  process.exit(0)
} catch (error) {
  await tell({ failure: `The export to ${url} stopped: ${(error as Error).message}.` })
  process.exit(1)
}
