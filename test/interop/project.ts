import type { TestServer } from '../support/server.ts'

/** What the server made of a project's spans. */
export async function readProject(server: TestServer, project: string) {
  const own = (view) => `(FROM ${view} WHERE project = '${project}')`
  const [totals] = await server.sql(`
    SELECT count(*) AS turns, sum(model_calls) AS modelCalls, sum(failed_tool_calls) AS failedToolCalls,
      sum(input_tokens) AS inputTokens, sum(cached_input_tokens) AS cachedInputTokens, sum(output_tokens) AS outputTokens
    FROM ${own('turns')}`)
  const tools = await server.sql(`SELECT tool, count(*) AS calls FROM ${own('tool_calls')} GROUP BY tool`)
  const sessions = await server.sql(`
    SELECT session_id AS id, list(input ORDER BY start_time) AS questions FROM ${own('turns')}
    GROUP BY session_id ORDER BY questions`)
  const findings = await server.sql(`
    SELECT turns.input, rule, message FROM findings JOIN ${own('turns')} AS turns USING (turn_id)
    ORDER BY turns.input, rule`)
  const coverage = await server.get(`/api/coverage?project=${encodeURIComponent(project)}`)
  return {
    counts: { ...totals, toolCalls: Object.fromEntries(tools.map(({ tool, calls }) => [tool, calls])) },
    exchanges: await server.sql(`SELECT input, output FROM ${own('turns')} ORDER BY start_time`),
    sessions,
    findings: findings.map(({ input, rule }) => `${input}: ${rule}`),
    messages: Object.fromEntries(findings.map(({ rule, message }) => [rule, message])),
    remedies: Object.fromEntries(coverage.map(({ gap, remedy }) => [gap, remedy])),
  }
}
