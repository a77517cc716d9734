import type { ReadVitals, Vitals } from '../vitals.ts'
import type { Connect } from './database.ts'
import { select, selectOne } from './rows.ts'

export function createVitals(read: Connect): ReadVitals {
  return (spendOf) =>
    read(async (connection) => {
      const marks = await selectOne<{ derivedThrough: number }>(
        connection,
        'SELECT derived_through FROM internal.progress',
      )
      const { waitingSince } = await selectOne<Pick<Vitals, 'waitingSince'>>(
        connection,
        'SELECT min(received_at) AS waiting_since FROM internal.spans WHERE seq > $derivedThrough',
        marks,
      )
      const spend = await select<Vitals['spend'][number]>(
        connection,
        `SELECT coalesce(model, 'unknown') AS model, coalesce(sum(cost_usd), 0) AS usd,
           coalesce(sum(input_tokens), 0) AS input_tokens, coalesce(sum(output_tokens), 0) AS output_tokens
         FROM internal.model_calls WHERE start_time >= epoch_ms($since) AND project = $project GROUP BY 1 ORDER BY 1`,
        spendOf,
      )
      return { waitingSince, spend }
    })
}
