import { createHash } from 'node:crypto'
import { VIEWS } from '../../store/duckdb/views.ts'

// What a server says of its folder. A fixture keeps the questions with the answers, and later versions are asked the same.

const RAW_SPAN = 'project, trace_id, span_id, parent_span_id, name, start_time, duration_ms, status, status_message'

/** Only what was sent, decided, or said by a model: no rescan may change these. */
const RECORD_QUERIES = [
  `SELECT ${RAW_SPAN}, attributes::VARCHAR AS attributes, events::VARCHAR AS events, resource, scope FROM spans`,
  'SELECT project, trace_id, span_id, log_id, name, time, severity, body, attributes, resource, scope FROM logs',
  'SELECT project, turn_id, finding_id, issue_id, rule, severity, message, span_ids, model FROM findings WHERE model IS NOT NULL',
  'SELECT turn_id, rule, mark FROM findings WHERE mark IS NOT NULL',
  "SELECT issue_id, state, resolved_at, reason FROM issues WHERE state <> 'open'",
  'FROM reports',
  'FROM labels',
  'FROM scores',
]

/** The fields of each route that are worked out when it is asked, or are this version's own wording and defaults. */
const DERIVED: [RegExp, string[]][] = [
  [/^\/api\/collector-settings/, ['hash', 'publicUrl', 'patterns']],
  [/^\/api\/demo/, ['failure']],
  [/^\/api\/memory/, ['defaultInstructions', 'maxLength']],
  [/^\/api\/investigator$/, ['priced']],
  [/^\/api\/issues/, ['prompt', 'outdated']],
  [/^\/api\/evaluators/, ['rates', 'agreement', 'standing', 'label']],
  [/^\/api\/datasets/, ['expects']],
  [/^\/api\/prompts/, ['isOutdated', 'formerBuiltIn', 'description', 'placeholders', 'isReplayable']],
  [/^\/api\/traces/, ['kind']],
]

async function recordPaths(api): Promise<string[]> {
  const each = async (path, list, pathsOf) => [path, ...(await api.get(path))[list].flatMap(pathsOf)]
  const { replays } = await api.get('/api/replays')
  const replayed = await api.get(`/api/turns/${replays[0].replayId}`)
  const { cases } = await api.get('/api/datasets/loops/cases')
  const reported = await api.sql('SELECT DISTINCT issue_id FROM reports')
  return [
    ...['keys', 'collector-settings', 'alerts', 'demo', 'memory', 'investigator', 'watches', 'rule-drafts'],
    ...['', '/versions', '/cases?version=1'].map((part) => `datasets/loops${part}`),
    ...cases.map(({ id }) => `datasets/loops/cases/${id}`),
    ...['', '/queue'].map((part) => `evaluators/answers${part}`),
    ...['support', 'support/text?version=1', 'support/text', 'memory', 'memory/text?version=1'].map(
      (part) => `prompts/${part}`,
    ),
    ...reported.map(({ issue_id }) => `issues/${issue_id}/investigation`),
    ...replayed.spans.map(({ spanId }) => `traces/${replays[0].replayId}/spans/${spanId}`),
  ]
    .map((path) => `/api/${path}`)
    .concat(
      await each('/api/chats', 'chats', ({ chatId }) => `/api/chats/${chatId}`),
      await each('/api/investigator/runs', 'runs', ({ runId }) => `/api/investigator/runs/${runId}`),
      await each('/api/replays', 'replays', ({ replayId }) => `/api/replays/${replayId}`),
      await each('/api/experiments', 'experiments', ({ experimentId }) =>
        cases.map(({ id }) => `/api/experiments/${experimentId}/trials?caseId=${id}`),
      ),
    )
}

/** A long text stands as its hash, to keep the file small. */
function shortened(answer, without: string[] = []) {
  const hashOf = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`
  const replace = (key, value) =>
    without.includes(key) ? undefined : typeof value === 'string' && value.length > 200 ? hashOf(value) : value
  return JSON.parse(JSON.stringify(answer, replace))
}

/** A question is a path or a query. */
export async function ask(api, question: string) {
  if (!question.startsWith('/')) return shortened(await api.sql(question))
  const answer = await api.get(question)
  if (question !== '/api/rules') return shortened(answer, DERIVED.find(([route]) => route.test(question))?.[1])
  const changed = answer.rules.filter(({ custom, tunings }) => custom || tunings.length > 0)
  return shortened(changed.map(({ id, custom, tunings, failure }) => ({ id, custom, tunings, fails: !!failure })))
}

export async function readAnswers(api) {
  const [records, views] = [{}, {}]
  for (const question of [...RECORD_QUERIES, '/api/rules', ...(await recordPaths(api))])
    records[question] = await ask(api, question)
  for (const view of Object.keys(VIEWS)) {
    views[view] = { columns: Object.keys((await api.sql(`FROM ${view}`))[0]) }
  }
  // The pages that read summaries, which are written only when they are read.
  const pages = ['/api/projects', '/api/sessions', '/api/issues?state=all', '/api/overview', '/api/coverage?days=36500']
  for (const page of pages) await api.get(page)
  return { records, views, pages }
}

/** Where `now` lacks something of `then`. It may have more fields, and more items in a list, in any order. */
export function lost(then, now, at = ''): string[] {
  if (then === null || typeof then !== 'object')
    return then === now ? [] : [`${at} was ${JSON.stringify(then)}, and is ${JSON.stringify(now)}`]
  if (now === null || typeof now !== 'object' || Array.isArray(then) !== Array.isArray(now)) return [`${at} is gone`]
  if (!Array.isArray(then)) return Object.keys(then).flatMap((key) => lost(then[key], now[key], `${at}.${key}`))
  const left = [...now]
  const unmatched = [...then.entries()].filter(([, item]) => {
    const index = left.findIndex((other) => lost(item, other).length === 0)
    if (index >= 0) left.splice(index, 1)
    return index < 0
  })
  return unmatched.flatMap(([index, item]) => {
    const [nearest] = left.map((other) => lost(item, other, `${at}[${index}]`)).sort((a, b) => a.length - b.length)
    return nearest ?? `${at}[${index}] is gone: ${JSON.stringify(item).slice(0, 200)}`
  })
}
