import { callApi, remoteClient } from '../../cli/client.ts'
import { UsageError } from '../../cli/errors.ts'
import { sendWeek } from '../../examples/simulation/week.ts'
import type { Json } from '../../store/json.ts'
import { type GoldenQuestion, type Truth, truthOf } from './question.ts'
import { inDemo, WEEK_ENDS } from './views.ts'

export interface Solved extends GoldenQuestion {
  truth: Truth
}

/** Fills the server with the demo's week, and computes each question's answer from what it made of it. */
export async function solveOnWeek(url: string, questions: GoldenQuestion[]): Promise<Solved[]> {
  // The shop is busy by the local clock, and the week is to be the same everywhere.
  process.env.TZ = 'UTC'
  const client = remoteClient(url)
  await sendWeek(url, WEEK_ENDS)
  await client.settle()
  const solved: Solved[] = []
  const faults: string[] = []
  for (const question of questions) {
    try {
      const { rows } = await callApi<{ rows: Json[][] }>(client, '/api/sql', { sql: inDemo(question.sql) })
      solved.push({ ...question, truth: truthOf(question, rows) })
    } catch (error) {
      faults.push(`${question.id}: ${(error as Error).message}`)
    }
  }
  if (faults.length > 0) throw new UsageError(['These reference queries need mending:', ...faults].join('\n'))
  return solved
}
