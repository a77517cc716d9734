import { setTimeout as sleep } from 'node:timers/promises'
import type { DemoStatus } from '../api/demo.ts'
import { type Client, callApi, withClient } from '../cli/client.ts'
import { DEMO_PROJECT } from '../cli/demo-agent.ts'
import { UsageError } from '../cli/errors.ts'
import { paint, print, printTable } from '../cli/terminal.ts'
import { formatCount } from '../store/format.ts'

const IN_DEMO = `project = '${DEMO_PROJECT}'`
const POLL_MS = 200

/** Has the server load the demo, as the button in the web app does, and prints what the server made of it. */
export function fill(
  server: string,
  howToStartAfresh: string,
  key: string | undefined = process.env.TRACEHOUND_KEY,
): Promise<void> {
  return withClient({ server, key, data: '' }, { create: false }, async (client) => {
    let status = await callApi<DemoStatus>(client, '/api/demo', {}, 'PUT')
    print(
      status.state === 'loaded'
        ? `The demo's data is already there, so nothing was sent. ${howToStartAfresh}`
        : 'A demo shop agent with a scripted model is exporting a simulated week...',
    )
    while (status.state !== 'loaded') {
      if (status.state === 'failed') throw new UsageError(`${status.failure} Run this again to send the rest.`)
      await sleep(POLL_MS)
      status = await callApi<DemoStatus>(client, '/api/demo')
    }
    await printSummary(client)
  })
}

async function printSummary(client: Client): Promise<void> {
  const [totals = []] = await query(
    client,
    `SELECT count(DISTINCT session_id), count(*), sum(span_count) FROM turns WHERE ${IN_DEMO}`,
  )
  const byRule = await query(
    client,
    `SELECT rule, count(DISTINCT turn_id) AS turns FROM findings WHERE ${IN_DEMO} GROUP BY rule ORDER BY turns DESC, rule`,
  )
  const counts = ['session', 'turn', 'span'].map((noun, index) => formatCount(Number(totals[index]), noun))
  print(`\n${DEMO_PROJECT}: ${counts.join(', ')}\n`)
  printTable([['Rule', 'Turns flagged'], ...byRule.map((row) => row.map(String))], [false, true])
  print(`\nOpen ${paint('bold', `${client.name}/issues?project=${DEMO_PROJECT}`)}`)
}

async function query(client: Client, sql: string): Promise<unknown[][]> {
  return (await callApi<{ rows: unknown[][] }>(client, '/api/sql', { sql })).rows
}
