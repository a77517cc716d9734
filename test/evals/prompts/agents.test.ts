import { describe, expect, test, vi } from 'vitest'
import { withInertLinks } from '../../../cli/chat/links.ts'
import { resultsIn, setUpAssistant } from '../../support/assistant.ts'
import { investigate, investigating } from '../../support/investigator.ts'
import { finish, sql, use } from '../../support/script.ts'
import { traceIdOf } from '../../support/traces.ts'
import { caseOf, importCases, SUPPORT, turnUnder } from './support.ts'

const chat = setUpAssistant()
const post = async (path, body) => (await chat.server.request('POST', path, body)).body
const get = (path) => chat.server.get(`/api/prompts/${path}`)

/** Puts the built-in text in use with a line added, and gives that line. */
async function amend(name) {
  const line = `Amended ${name}: $& stays.`
  const text = `${(await get(`${name}/text?version=0`)).text}\n${line}`
  const { version } = await post(`/api/prompts/${name}/versions`, { text })
  await post(`/api/prompts/${name}/use`, { version })
  return line
}

async function liftOwn(turnId) {
  await vi.waitUntil(async () => (await chat.server.get(`/api/turns/${turnId}`)).turn?.output, { timeout: 30_000 })
  return post('/api/prompts/lift', { turnId })
}

describe('a switch takes effect on the next turn', () => {
  test('of the assistant and its skills, and a turn leads to the version that it had', async () => {
    const before = await chat.run([finish('Hello.')])
    const lines = [await amend('assistant'), await amend('skill-cost')]
    const after = await chat.run([use('load_skill', { name: 'cost' }), finish('Hello.')], { chatId: before.chatId })
    expect(before.prompts[0].system).not.toContain(lines[0])
    expect(after.prompts[0].system).toContain(lines[0])
    expect(after.prompts[0].system).toMatch(/tool_calls/)
    expect(resultsIn(after.prompts[1]).at(-1).text).toContain(lines[1])

    await post('/api/prompts/assistant/back', {})
    expect((await chat.run([finish('Hello.')])).prompts[0].system).toBe(before.prompts[0].system)
    for (const [version, run] of [before, after].entries())
      expect(await liftOwn(run.all('started')[0].traceId)).toEqual({
        name: 'assistant',
        version,
        isNew: false,
        inUse: 0,
      })
  })

  test('of the investigator, whose turn leads to the prompt of its job', async () => {
    const lines = [await amend('investigator'), await amend('investigator-explain')]
    chat.model.play(investigating())
    const [{ issueId }] = (await chat.server.get('/api/issues?project=shop')).issues
    const { jobs } = await investigate(chat.server, { issueId })
    const { system } = chat.model.requests.find(({ tools }) => tools.length > 0)
    for (const line of lines) expect(system).toContain(line)
    expect(system).not.toContain('{{')
    expect(await liftOwn(jobs[0].traceIds[0])).toMatchObject({ name: 'investigator-explain', version: 1 })
  })

  test('of the filter', async () => {
    const line = await amend('filter')
    chat.model.play(() => ({ text: '{"readings": []}' }))
    await post('/api/filter', { text: 'grumpy sessions', timeZone: 'UTC' })
    const { system } = chat.model.requests.find((seen) => seen.system.includes(line))
    expect(system).toContain('"minDurationMs"')
  })

  test('of the writers of memories and checkpoints', async () => {
    const lines = [await amend('memory'), await amend('checkpoint')]
    const long = sql("SELECT repeat('word ', 300) AS text FROM range(4)")
    await chat.withSettings({ historyTokens: 1000 }, () => chat.run([long, long, long, long, finish('Done.')]))
    const wasTold = (line) => chat.model.requests.some(({ system }) => system.includes(line))
    await vi.waitUntil(() => lines.every(wasTold), { timeout: 30_000 })
    expect((await chat.server.get('/api/memory')).defaultInstructions).toContain(lines[0])
  })
})

describe('the tools', () => {
  const skill = use('load_skill', { name: 'prompts' })
  const deciding = (decide) => ({
    async onEvent({ type, callId }, chatId) {
      if (type === 'approval_asked')
        await chat.server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved: await decide() })
    },
  })
  const actionsOf = (run) => run.all('approval_asked').map(({ action }) => action)

  test('lift, save and switch each ask first, and show what changes', async () => {
    await chat.server.send(turnUnder(SUPPORT, { trace: 9 }))
    const edits = [{ old: 'three sentences', new: 'two\u202e sentences' }]
    const run = await chat.run(
      [
        skill,
        use('lift_prompt', { turn_id: traceIdOf(9), name: 'support' }),
        use('save_prompt', { name: 'support', note: 'Shorter', edits }),
        use('switch_prompt', { name: 'support', version: 2 }),
        use('prompts', { turn_id: traceIdOf(9) }),
        finish('Done.'),
      ],
      deciding(() => true),
    )
    const [lifting, saving, switching] = actionsOf(run)
    expect(lifting).toContain(`as the new prompt support\n\n${SUPPORT}`)
    expect(switching).toMatch(/^Switch the prompt support from version 1 to 2/)
    for (const action of [saving, switching])
      expect(action).toMatch(/\n-Greet.*three sentences.\n\+Greet.*two\\u\{202e\} sentences/)
    expect(await get('support')).toMatchObject({
      inUse: 2,
      versions: [{ origin: 'assistant', note: 'Shorter' }, { origin: 'lifted' }],
      switches: [{ user: 'assistant' }],
    })
    expect(JSON.parse(run.all('tool_done')[4].text)).toMatchObject({ name: 'support', version: 1, version_in_use: 2 })
  })

  test('a switch that is declined, or whose diff is out of date by then, changes nothing', async () => {
    const replies = [skill, use('switch_prompt', { name: 'support', back: true }), finish('Done.')]
    await chat.run(
      replies,
      deciding(() => false),
    )
    expect((await get('support')).inUse).toBe(2)
    const run = await chat.run(
      replies,
      deciding(async () => {
        await post('/api/prompts/support/versions', { text: 'Third.' })
        return Boolean(await post('/api/prompts/support/use', { version: 3 }))
      }),
    )
    expect(run.all('tool_done')[1].text).toContain('version 3 of support is in use now, not 2')
    expect((await get('support')).inUse).toBe(3)
  })

  test('a version that would be refused is never put to the person', async () => {
    const edits = [{ old: '{{views}}', new: '' }]
    const run = await chat.run([skill, use('save_prompt', { name: 'assistant', note: 'x', edits }), finish('No.')])
    expect(actionsOf(run)).toEqual([])
    expect(run.all('tool_done')[1].text).toContain('lacks {{views}}')
  })
})

test('a link to a page of the evals is verified only if what it names is there', async () => {
  await importCases(chat.server, 'shop', [caseOf('late', 'lost')])
  await post('/api/evaluators', { name: 'brief', check: { type: 'limit', seconds: 5 } })
  chat.model.play(() => ({ text: 'Hello.' }))
  const { experimentId } = await post('/api/experiments', { dataset: 'shop', variants: [{}] })
  await chat.server.evals.experiments.ended(experimentId)
  const links = {
    '/prompts/judge': '/prompts/Judge',
    '/prompts/judge?version=0': '/prompts/judge?version=7',
    '/prompts/assistant?version=1&against=0': '/prompts/assistant?against=many',
    '/datasets/shop': '/datasets/brief',
    '/datasets/shop?version=1&case=late': '/datasets/shop?case=early',
    '/evaluators/brief': '/evaluators/shop',
    '/labelling/brief': '/labelling/brief/more',
    [`/experiments/${experimentId}?case=late`]: `/experiments/${experimentId}?case=early`,
    [`/experiments/${experimentId}`]: '/experiments/abc',
  }
  const answerWith = (mark) =>
    Object.entries(links)
      .map(([real, dead]) => `[a](${real}) [b](${dead})${mark}`)
      .join('\n')
  const run = await chat.run([finish(answerWith(''))])
  expect(run.all('finish_refused')).toHaveLength(1)
  expect(run.answer).toBe(answerWith(' (unverified)'))
  for (const path of Object.keys(links))
    expect(withInertLinks(`[a](${path})`, chat.server.url)).toBe(`[a](${chat.server.url}${path})`)
})
