import { DEMO_PROJECT } from '../../cli/demo-agent.ts'

/** A Monday at 00:00, so that the week is the days from 2 to 8 March. */
export const WEEK_ENDS = Date.parse('2026-03-09T00:00:00Z')

const VIEWS = ['spans', 'turns', 'sessions', 'model_calls', 'tool_calls', 'findings']

/** A reference query reads the views cut down to the demo's project, and `releases`, which gives each turn's version. */
export function inDemo(sql: string): string {
  const views = VIEWS.map((view) => `demo_${view} AS (SELECT * FROM ${view} WHERE project = '${DEMO_PROJECT}')`)
  const releases = `demo_releases AS (SELECT DISTINCT turn_id, resource ->> 'service.version' AS release FROM demo_spans)`
  const query = sql.replace(new RegExp(`\\b(FROM|JOIN) (${VIEWS.join('|')}|releases)\\b`, 'g'), '$1 demo_$2')
  return `WITH ${[...views, releases].join(', ')} ${query}`
}
