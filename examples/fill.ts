import { type Client, callApi, withClient } from '../cli/client.ts'
import { UsageError } from '../cli/errors.ts'
import { paint, print, printTable } from '../cli/terminal.ts'
import { formatCount } from '../store/format.ts'
import { SERVICE_NAME } from './shop-agent/telemetry.ts'
import { sendWeek } from './simulation/week.ts'

const IN_DEMO = `project = '${SERVICE_NAME}'`

/** Sends the demo's week to a server that does not have it yet, and prints what the server made of it. */
export function fill(server: string, howToStartAfresh: string): Promise<void> {
  return withClient({ server, data: '' }, { create: false }, async (client) => {
    // Spans from a run that was cut short may still be on their way into the views.
    await client.settle()
    if ((await query(client, `SELECT 1 FROM turns WHERE ${IN_DEMO} LIMIT 1`)).length > 0) {
      print(`The demo's data is already there, so nothing was sent. ${howToStartAfresh}`)
    } else {
      print('A demo shop agent with a scripted model is exporting a simulated week...')
      await sendWeek(client.name).catch((error: Error) => {
        throw new UsageError(`The export to ${client.name} stopped: ${error.message}. ${howToStartAfresh}`)
      })
      await client.settle()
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
  print(`\n${SERVICE_NAME}: ${counts.join(', ')}\n`)
  printTable([['Rule', 'Turns flagged'], ...byRule.map((row) => row.map(String))], [false, true])
  print(`\nOpen ${paint('bold', `${client.name}/issues?project=${SERVICE_NAME}`)}`)
}

async function query(client: Client, sql: string): Promise<unknown[][]> {
  return (await callApi<{ rows: unknown[][] }>(client, '/api/sql', { sql })).rows
}
