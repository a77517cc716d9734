import { expect, it, vi } from 'vitest'
import { askAt, resultsIn, setUpAssistant } from '../support/assistant.ts'
import { CAREFUL, importCases, orderModel, startExperiment } from '../support/experiments.ts'
import { finish, inTurn, sql, use } from '../support/script.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../support/traces.ts'

const setUp = setUpAssistant()
const RULE = 'Search only once.'
const resultOf = (prompt) => JSON.parse(resultsIn(prompt).at(-1).text)

/** Plays the assistant by the replies, and the replayed agent by `agent`. */
async function chat(question, replies, agent, approved = true) {
  const assistant = inTurn(replies)
  setUp.model.play((prompt) =>
    prompt.tools.length > 0 && !prompt.tools.includes('finish') ? agent(prompt) : assistant(prompt),
  )
  const run = await askAt(setUp.server.url, question, {
    onEvent: ({ type, callId }, chatId) =>
      type === 'approval_asked' &&
      setUp.server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved }),
  })
  const done = run.all('tool_done')
  expect(done.filter(({ ok }) => !ok).map(({ text }) => text)).toEqual([])
  return { ...run, asked: run.all('approval_asked').map(({ action }) => action), results: done.map(({ text }) => text) }
}

it('turns an issue into a regression set, and tries a better prompt on it', async () => {
  const modelAttributes = { 'gen_ai.system_instructions': [{ type: 'text', content: 'You sell shoes.' }] }
  const search = (query) => call('search', { query }, [])
  const turns = [
    agentTurn([...times(7, () => search('boots')), say('None.')], { trace: 11, question: 'boots', modelAttributes }),
    agentTurn([search('clogs'), say('None.')], { trace: 12, question: 'clogs', modelAttributes }),
  ]
  await setUp.server.send(request(turns.flat(), { 'service.name': 'shoes' }))
  const [{ issue_id }] = await setUp.server.sql("FROM issues WHERE project = 'shoes' AND rule = 'tool-loop'")
  // The old prompt loops on boots. The new one ends that, and has nothing to say about clogs.
  const agent = ({ system, parts }) => {
    const query = parts[0].text
    const wanted = query === 'boots' && !system.includes(RULE) ? 7 : 1
    if (resultsIn({ parts }).length < wanted) return use('search', { query })
    return { text: query === 'clogs' && system.includes(RULE) ? '' : 'None.' }
  }

  let digest
  const { ended, answer, claims, asked, results } = await chat(
    'Turn this issue into a regression set and try a better prompt on it.',
    [
      use('load_skill', { name: 'experiments' }),
      use('add_to_dataset', { dataset: 'loops', issue_id }),
      (prompt) => sql(/```sql\n([^`]+)```/.exec(resultsIn(prompt)[0].text)[1].replace('PROJECT', 'shoes')),
      (prompt) =>
        use('add_to_dataset', { dataset: 'loops', turn_id: /[\da-f]{32}/.exec(resultsIn(prompt).at(-1).text)[0] }),
      use('lift_prompt', { turn_id: traceIdOf(11), name: 'shoes' }),
      use('save_prompt', { name: 'shoes', note: 'End the loop', edits: [{ old: '', new: RULE }] }),
      use('start_experiment', {
        dataset: 'loops',
        variants: [1, 2].map((version) => ({ prompt: { name: 'shoes', version } })),
      }),
      (prompt) => {
        digest = resultOf(prompt)
        return use('read_experiment', {
          experiment: digest.experiment,
          case: digest.variants[1].broken.such_as[0].case,
        })
      },
      () => finish(`Both pass 50%: [it](${digest.page}) fixed 1 case and broke 1. That is too few cases to tell.`),
    ],
    agent,
  )

  expect(ended, answer).toBe('finished')
  expect(claims.map(({ verified }) => verified)).toEqual([true, true, true, true])
  expect(asked.at(-1).split('\n')).toEqual([
    'Run 4 trials (2 cases × 2 variants × 1 repeat) on version 2 of loops, against:',
    '- shoes v1: compatible:scripted, with tools answered from the recording. Prompt: shoes v1',
    '- shoes v2: compatible:scripted, with tools answered from the recording. Prompt: shoes v2',
  ])
  expect(digest.variants[1]).toMatchObject({
    pass_percent: 50,
    mean_usd: null,
    against_baseline: { pass_rate: { verdict: 'too few cases to tell', change_percent: 0 } },
    fixed: { cases: 1, such_as: [{ input: 'boots', why: expect.stringContaining('tool-loop') }] },
    broken: { cases: 1, such_as: [{ input: 'clogs', why: expect.stringContaining('empty-answer') }] },
  })
  expect(JSON.parse(results.findLast((text) => text.includes('outcomes'))).variants).toMatchObject([
    { outcomes: ['pass'], steps: [{ tool: 'search' }, { text: 'None.' }] },
    { outcomes: ['fail'], steps: [{ tool: 'search' }] },
  ])
  expect((await setUp.server.get('/api/prompts/shoes')).inUse).toBe(1)
})

it('shows a new text in full, and runs nothing that is not approved', async () => {
  await importCases(setUp.server, 'declined', ['good-1'])
  const design = { dataset: 'declined', variants: [{}, { prompt: { text: CAREFUL } }] }
  const replies = [use('load_skill', { name: 'experiments' }), use('start_experiment', design), finish('Not run.')]
  const { asked } = await chat('Try it.', replies, orderModel, false)
  expect(asked).toEqual([expect.stringContaining(`\n\nThe prompt of new text:\n${CAREFUL}`)])
  expect((await setUp.server.get('/api/experiments?dataset=declined')).experiments).toEqual([])
})

it('finds, cancels and resumes one', async () => {
  await importCases(setUp.server, 'held', ['bad-1'])
  setUp.model.play(() => ({ text: 'One moment, please.', until: new Promise(() => {}) }))
  const experiment = await startExperiment(setUp.server, { name: 'Held', dataset: 'held', variants: [{}] })
  await vi.waitUntil(() => setUp.model.requests.some(({ tools }) => tools.includes('get_order')), { timeout: 30_000 })
  const { asked, results } = await chat(
    'Start it over.',
    [
      use('load_skill', { name: 'experiments' }),
      use('read_experiment'),
      (prompt) => use('cancel_experiment', { experiment: resultOf(prompt).experiments[0].experiment }),
      use('resume_experiment', { experiment }),
      finish('It has run.'),
    ],
    orderModel,
  )
  expect(asked.map((action) => action.split('\n')[0])).toEqual([
    'Cancel the experiment "Held", which has run 0 of 1 trial',
    'Resume "Held": run 1 trial on version 1 of held, against:',
  ])
  expect(results.slice(2, 4).map((text) => JSON.parse(text))).toMatchObject([
    { state: 'cancelled' },
    { state: 'done', variants: [{ failing: { cases: 1 } }] },
  ])
})
