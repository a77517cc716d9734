import { OWN_PROJECT } from '../../agent/own-project.ts'
import type { ModelStatus } from '../../agent/providers/models.ts'
import type { Answer, RuleList } from '../../api/types.ts'
import { formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { type Client, callApi } from '../client.ts'
import { formatUtc } from '../terminal.ts'
import type { Check } from './check.ts'

const LATEST = 'SELECT project, max(start_time) FROM turns GROUP BY project'

export const NOTHING_ARRIVED: Check = {
  subject: 'traces',
  state: 'note',
  text: 'No traces have arrived.',
  fix: "Set OTEL_EXPORTER_OTLP_ENDPOINT for your agent to the server's address. docs/senders.md has each framework.",
}

/** Only the settings are checked, since a call would cost money. */
export function checkModels({ models, problem }: ModelStatus): Check {
  if (problem) return { subject: 'model', state: 'problem', text: problem }
  const named = groupBy(
    Object.entries(models).filter(([, name]) => name),
    ([, name]) => name,
  )
  if (named.size === 0) {
    const fix = 'For the assistant and the investigator, set ANTHROPIC_API_KEY, OPENAI_API_KEY or TRACEHOUND_MODEL.'
    return { subject: 'model', state: 'note', text: 'No model is set. The rules need none.', fix }
  }
  const uses = [...named].map(([name, tasks]) => `${name} for ${tasks.map(([task]) => task).join(', ')}`)
  return { subject: 'model', state: 'ok', text: `${uses.join('; ')}. It was not called.` }
}

export async function checkTraces(client: Client): Promise<Check[]> {
  const projects = (await callApi<Answer<'GET /api/projects'>>(client, '/api/projects')).filter(
    ({ project }) => project !== OWN_PROJECT,
  )
  if (projects.length === 0) return [NOTHING_ARRIVED]
  const { rows } = await callApi<{ rows: [string, string][] }>(client, '/api/sql', { sql: LATEST })
  const latest = new Map(rows)
  const gaps = await callApi<Answer<'GET /api/coverage'>>(client, '/api/coverage')
  return projects.flatMap(({ project, turns, spans }): Check[] => {
    const last = latest.get(project)
    const text = `${project}: ${formatCount(turns, 'turn')} in ${formatCount(spans, 'span')}${last ? `, the latest at ${formatUtc(Date.parse(last))}` : ''}.`
    const lacks = gaps
      .filter((gap) => gap.project === project)
      .map(
        ({ problem, remedy }): Check => ({
          subject: 'coverage',
          state: 'note',
          text: `${project}: ${problem}: ${remedy}.`,
        }),
      )
    return [{ subject: 'traces', state: turns > 0 ? 'ok' : 'note', text }, ...lacks]
  })
}

export async function checkRules(client: Client): Promise<Check[]> {
  const { rules } = await callApi<RuleList>(client, '/api/rules')
  return rules.flatMap(({ id, failure }): Check[] =>
    failure ? [{ subject: 'rules', state: 'problem', text: `${id} fails: ${failure.error}`, fix: failure.hint }] : [],
  )
}
