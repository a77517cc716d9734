// What an engineer would do about the search loops, done through the API: a dataset, two new prompts, an experiment.
import { setTimeout as sleep } from 'node:timers/promises'
import { DEMO_PROJECT, type DemoProgress } from '../../cli/demo-agent.ts'
import { OLD_RELEASE } from '../shop-agent/releases.ts'
import { type Api, apiAt } from './api.ts'
import { withReplayedAgent } from './replayed-agent.ts'

const DATASET = { name: 'demo-product-search' }
const PROMPT = { name: 'demo-shop-support' }
const EXPERIMENT = 'Demo: two ways to stop the search loop, on a scripted model'
const POLL_MS = 200

const REWRITES = [
  { note: 'One tool call', line: 'Be quick: make at most one tool call, and then answer.' },
  { note: 'Take no for an answer', line: 'If a search finds nothing, say so and offer something else.' },
]

const LOOPS = `
  SELECT issue_id, max(turn_id) FROM findings
  WHERE project = '${DEMO_PROJECT}' AND tool = 'search_products' AND rule = 'tool-loop'
  GROUP BY issue_id ORDER BY count(*) DESC LIMIT 1`

const STOCK_QUESTIONS = `
  SELECT turn_id FROM turns WHERE project = '${DEMO_PROJECT}' AND input LIKE 'Is the % in stock?'
  QUALIFY row_number() OVER (PARTITION BY input ORDER BY start_time DESC) = 1 ORDER BY input LIMIT 10`

/** Resolves when the experiment has ended. Run again, it takes the place of one that was cut short. */
export async function runExperiment(server: string, onProgress: (progress: DemoProgress) => void): Promise<void> {
  const api = apiAt(server)
  const [[issueId, turnId] = []] = (await api('POST /api/sql', {}, { sql: LOOPS })).rows
  // The user has switched that rule off.
  if (!issueId) return
  await makeDataset(api, String(issueId))
  const variants = await savePrompts(api, String(turnId))
  for (const { experimentId, name } of (await api('GET /api/experiments')).experiments)
    if (name === EXPERIMENT) await api('DELETE /api/experiments/{experimentId}', { experimentId })

  await withReplayedAgent(server, async (url) => {
    const design = {
      name: EXPERIMENT,
      dataset: DATASET.name,
      variants: variants.map((variant) => ({ ...variant, target: { type: 'http', url } })),
      concurrency: 8,
    }
    const { experimentId } = await api('POST /api/experiments', {}, design)
    for (;;) {
      const { state, note, done, total } = await api('GET /api/experiments/{experimentId}', { experimentId })
      if (state === 'stopped') throw new Error(note)
      if (state !== 'running') return
      onProgress({ done, total })
      await sleep(POLL_MS)
    }
  })
}

/** The turns that looped, and questions that went well and must go on doing so. */
async function makeDataset(api: Api, issueId: string): Promise<void> {
  const { ids: looped } = await api('POST /api/datasets/{name}/cases', DATASET, { issueId })
  // An agent that never searches has no loop either.
  const searches = [
    { type: 'rule', rule: 'tool-loop' },
    { type: 'tool', tool: 'search_products' },
  ]
  await api('PUT /api/datasets/{name}/expectations', DATASET, { ids: looped, expect: searches })
  const description = 'Searches that looped, and questions about stock that a fix must not break.'
  await api('PUT /api/datasets/{name}', DATASET, { description })
  const ids: string[] = []
  for (const [turnId] of (await api('POST /api/sql', {}, { sql: STOCK_QUESTIONS })).rows)
    ids.push(...(await api('POST /api/datasets/{name}/cases', DATASET, { turnId })).ids)
  const expect = [{ type: 'rule' }, { type: 'tool', tool: 'check_stock' }]
  await api('PUT /api/datasets/{name}/expectations', DATASET, { ids, expect })
}

/** The prompt that the turn ran under is the baseline. */
async function savePrompts(api: Api, turnId: string): Promise<object[]> {
  const { version: parent } = await api('POST /api/prompts/lift', {}, { ...PROMPT, turnId })
  const variants = [{ name: 'As released', prompt: { ...PROMPT, version: parent } }]
  for (const { note, line } of REWRITES) {
    const text = `${OLD_RELEASE.instructions}\n- ${line}`
    const { version } = await api('POST /api/prompts/{name}/versions', PROMPT, { text, note, parent })
    variants.push({ name: note, prompt: { ...PROMPT, version } })
  }
  return variants
}
