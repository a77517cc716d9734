import type { DuckDBConnection } from '@duckdb/node-api'
import type { Known } from '../reads.ts'
import { select } from './rows.ts'

const WANTED = 'IN (SELECT unnest($ids))'

export async function readExisting(connection: DuckDBConnection, ids: string[]): Promise<Known[]> {
  if (ids.length === 0) return []
  return select(
    connection,
    `SELECT 'turn' AS kind, trace_id AS id, NULL AS turn_id FROM internal.traces WHERE trace_id ${WANTED}
     UNION SELECT 'session', session_id, NULL FROM internal.turns WHERE session_id ${WANTED}
     UNION SELECT 'user', user_id, NULL FROM internal.turns WHERE user_id ${WANTED}
     UNION SELECT 'issue', issue_id, NULL FROM internal.findings WHERE issue_id ${WANTED}
     UNION SELECT 'finding', finding_id, turn_id FROM internal.findings WHERE finding_id ${WANTED}
     UNION SELECT 'call', call_id, turn_id FROM internal.tool_calls WHERE call_id ${WANTED}
     UNION SELECT 'span', span_id, turn_id FROM internal.spans JOIN internal.traces USING (trace_id) WHERE span_id ${WANTED}`,
    { ids },
  )
}
