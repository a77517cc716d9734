import { select } from '../rows.ts'
import { SESSION_KEY } from './sessions.ts'
import { choose } from './slices.ts'
import type { Summary } from './summary.ts'

const FOUND = 'SELECT hash(turn_id) FROM internal.findings'
const MISSING = `${FOUND} EXCEPT SELECT key FROM internal.struck_turns`

/** What lists need to know of the turns that have a finding, which are few. */
export const STRUCK_TURNS: Summary = {
  table: 'struck_turns',
  stamp: '(SELECT sum(hash(turn_id)) FROM internal.findings)',
  async update(connection, since) {
    await connection.run(`
      DELETE FROM internal.struck_turns
      WHERE key NOT IN (${FOUND}) OR key IN (SELECT hash(turn_id) FROM internal.turns WHERE revision > ${since})`)
    // Rules find things in the latest turns. Only what a model found makes it look at the others.
    for (const age of [`revision >= ${since}`, `revision < ${since}`]) {
      await connection.run(`CREATE OR REPLACE TEMP TABLE missing AS ${MISSING}`)
      if ((await select(connection, 'SELECT 1 FROM missing LIMIT 1')).length === 0) return
      const chosen = await choose(connection, `${age} AND hash(turn_id) IN (FROM missing)`, 'hash(turn_id)')
      if (!chosen) continue
      const called = (kind: string): string => `(
        SELECT hash(turn_id) AS key, list(DISTINCT ${kind}) AS ${kind}s FROM internal.${kind}_calls
        WHERE ${chosen.near} AND hash(turn_id) IN (FROM missing) GROUP BY key)`
      await connection.run(`
        INSERT INTO internal.struck_turns BY NAME
        SELECT key, project, ${SESSION_KEY} AS session_key, if(user_id IS NULL, NULL, hash(user_id)) AS user_key, is_agent,
          start_time, tools, models
        FROM ${chosen.turns} LEFT JOIN ${called('tool')} USING (key) LEFT JOIN ${called('model')} USING (key)`)
    }
  },
}

/** Joins some findings to what is known of their turns. */
export function withTurns(findings: string): string {
  return `(SELECT f.*, t.* EXCLUDE (project) FROM ${findings} f JOIN internal.struck_turns t ON t.key = hash(f.turn_id))`
}
