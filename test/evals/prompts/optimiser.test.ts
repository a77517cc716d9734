import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { caseSchema, familyOf } from '../../../evals/case.ts'
import { splitCases } from '../../../evals/optimiser/split.ts'
import { askAt } from '../../support/assistant.ts'
import { startModelServer } from '../../support/model-server.ts'
import { finish, inTurn, use } from '../../support/script.ts'
import { startTestServer } from '../../support/server.ts'
import { times } from '../../support/traces.ts'
import { caseOf, HONEST, importCases, isOptimiser, markOf, REWRITE, SUPPORT, shopModel, taskEnded } from './support.ts'

const parsed = (cases) => cases.map((one) => caseSchema.parse(one))
const lost = (count, prefix = 'lost') => times(count, (at) => caseOf(`${prefix}-${at}`, 'lost'))

describe('the split', () => {
  const ids = (cases) => cases.map(({ id }) => id).sort()

  test('parts no family, loses no case, is even, and does not depend on the order', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(12), { maxLength: 30 }), (sessions) => {
        const cases = parsed(sessions.map((session, at) => caseOf(`c${at}`, 'lost', `s${session}`)))
        const { working, heldOut } = splitCases(cases, new Set())
        const [one, other] = [working, heldOut].map((part) => new Set(part.map(familyOf)))
        expect([...one].filter((family) => other.has(family))).toEqual([])
        expect(ids([...working, ...heldOut])).toEqual(ids(cases))
        expect([0, 1]).toContain(one.size - other.size)
        expect(ids(splitCases(cases.toReversed(), new Set()).heldOut)).toEqual(ids(heldOut))
      }),
    )
  })

  test('gives each part its share of the cases that were added for a fault', () => {
    for (const prefix of 'abcdefgh') {
      const plain = times(10, (at) => ({ id: `${prefix}-plain-${at}`, input: `Hello ${at}` }))
      const { working, heldOut } = splitCases(parsed([...plain, ...lost(2, prefix)]), new Set())
      expect([working, heldOut].map((part) => part.filter(({ source }) => source).length)).toEqual([1, 1])
    }
  })

  test('holds out no variation and no copy of a working case', () => {
    const real = times(6, (at) => ({ id: `r${at}`, input: `Request ${at}` }))
    const varied = real.map(({ id }) => ({ id: `${id}-v`, input: `Varied ${id}`, synthetic: { model: 'm', from: id } }))
    const copies = real.map(({ id, input }) => ({ id: `${id}-copy`, input: ` ${input.toUpperCase()}` }))
    const { working, heldOut } = splitCases(parsed([...real, ...varied, ...copies]), new Set())
    const requests = (cases) => cases.map(({ input }) => input.trim().toLowerCase())
    expect(heldOut.length).toBeGreaterThan(0)
    expect(requests(heldOut).filter((one) => requests(working).includes(one))).toEqual([])
    for (const { id } of real) expect(ids(working).includes(`${id}-v`)).toBe(ids(working).includes(id))
  })
})

describe('optimising', () => {
  let model
  let server
  beforeAll(async () => {
    model = await startModelServer('compatible')
    server = await startTestServer({ env: model.env })
    await importCases(server, 'four', lost(4))
  })
  afterAll(async () => {
    await server.close()
    await model.close()
  })

  const create = (name, text = SUPPORT) => server.request('POST', `/api/prompts/${name}/versions`, { text })
  const start = (name, body) => server.request('POST', `/api/prompts/${name}/optimise`, body)
  async function optimise(name, body, script = shopModel()) {
    model.play(script)
    const started = await start(name, body)
    expect(started.body).toMatchObject({ state: 'running' })
    const task = await taskEnded(server, started.body)
    return { task, prompt: await server.get(`/api/prompts/${name}`), asked: model.requests.filter(isOptimiser) }
  }
  const triedIn = async ({ experimentId }) =>
    (await server.get(`/api/experiments/${experimentId}/results`)).cases.map(({ caseId }) => caseId)

  const sessions = times(2, (at) => [caseOf(`a-${at}`, 'lost', 'a'), caseOf(`b-${at}`, 'lost', 'b')])
  const cases = [...lost(4), ...sessions, ...times(6, (at) => caseOf(`cheer-${at}`, 'cheer'))]

  test('learns from the failures of one part, tries the rest, and switches nothing', async () => {
    await create('support')
    await importCases(server, 'shop', cases)
    const { task, prompt, asked } = await optimise('support', { dataset: 'shop', guidance: 'Stay short.' })
    const [{ proposal, ...version }] = prompt.versions
    expect(version).toMatchObject({ version: 2, parent: 1, origin: 'optimiser', note: 'Own up to what went wrong' })
    expect(prompt).toMatchObject({ inUse: 1, switches: [] })
    expect((await server.get('/api/prompts/support/text')).text).toBe(SUPPORT)
    expect((await server.get('/api/prompts/support/text?version=2')).text).toBe(SUPPORT.replace(/Always.*/, HONEST))

    const heldOut = await triedIn(proposal)
    const failing = cases.filter(({ id }) => !id.startsWith('cheer') && !heldOut.includes(id)).map(({ id }) => id)
    expect(proposal.shown.toSorted()).toEqual(failing.sort())
    const sent = JSON.stringify(asked.map(({ body }) => body))
    expect(
      cases
        .map(({ id }) => id)
        .filter((id) => sent.includes(markOf(id)))
        .sort(),
    ).toEqual(failing)
    expect(sent).toContain('Stay short.')

    const [cheering, others] = [true, false].map((is) => heldOut.filter((id) => id.startsWith('cheer') === is))
    expect(Math.min(cheering.length, others.length, failing.length)).toBeGreaterThan(0)
    const { experiment, variants } = await server.get(`/api/experiments/${proposal.experimentId}/results`)
    expect(experiment.variants.map((variant) => variant.prompt.version)).toEqual([1, 2])
    expect(variants[1].comparison.cases).toMatchObject({ fixed: others, broken: cheering })
    expect(task).toMatchObject({ state: 'done', path: '/prompts/support?version=2' })
    expect(task.note).toContain(`it fixed ${others.length} and broke ${cheering.length}`)
  })

  test('never holds out a case that an ancestor was written from, however the dataset has grown', async () => {
    const { shown } = (await server.get('/api/prompts/support')).versions[0].proposal
    const seen = cases.filter(({ id }) => shown.includes(id))
    const unlucky = times(20, (at) => [[...seen, ...times(3, (nth) => caseOf(`new-${at}-${nth}`, 'cheer'))]]).find(
      (grown) => splitCases(parsed(grown), new Set()).heldOut.some(({ id }) => shown.includes(id)),
    )
    await importCases(server, 'shop', unlucky)
    await server.request('POST', '/api/prompts/support/versions', { text: `${SUPPORT}\n${HONEST}`, parent: 2 })
    const again = finish('It lost its cheer.', { note: 'Cheer', edits: [{ old: '', new: 'Be cheerful.' }] })
    const { prompt } = await optimise(
      'support',
      { dataset: 'shop', version: 3 },
      shopModel(() => again),
    )
    const heldOut = await triedIn(prompt.versions[0].proposal)
    expect(heldOut.filter((id) => shown.includes(id))).toEqual([])
  })

  test('sends back edits that do not apply or lose a placeholder, and stores nothing if they stay so', async () => {
    await create('stubborn')
    const editing = (old, text) => finish('Why.', { note: 'x', edits: [{ old, new: text }] })
    const replies = [editing('not there', 'x'), editing('{{customer}}', 'them'), editing('the', 'a')]
    const { task, prompt, asked } = await optimise('stubborn', { dataset: 'four' }, shopModel(inTurn(replies)))
    const told = JSON.stringify(asked.at(-1).parts)
    expect(told).toContain('the prompt does not have')
    expect(told).toContain('Keep {{customer}}')
    expect(task).toMatchObject({ state: 'failed', note: expect.stringMatching(/proposed no rewrite.*more than once/) })
    expect(prompt.latest).toBe(1)
  })

  test('says so when nothing fails, or nothing could be tried, and asks for no rewrite', async () => {
    await create('honest', HONEST)
    const passing = await optimise('honest', { dataset: 'four' })
    expect(passing.task.note).toMatch(/^Version 1 fails none of the 2 cases that it tried/)
    const down = await optimise('honest', { dataset: 'four' }, () => ({ status: 401 }))
    expect(down.task.note).toContain('2 of them could not be decided')
    for (const { task, asked, prompt } of [passing, down])
      expect([task.state, asked, prompt.latest]).toEqual(['failed', [], 1])
  })

  test.each([
    ['too few cases', 'support', { dataset: 'three' }, 409, /too few cases to split: 3 independent, and it takes 4/],
    ['one long session', 'support', { dataset: 'session' }, 409, /1 independent/],
    ['no such dataset', 'support', { dataset: 'nothing' }, 404, /nothing/],
    ['no such evaluator', 'support', { dataset: 'four', evaluators: ['kind'] }, 404, /no evaluator/],
    ['a prompt that no replay uses', 'judge', { dataset: 'four' }, 400, /no replay runs under judge/],
    ['a target that ignores it', 'support', { dataset: 'four', target: { type: 'assistant' } }, 400, /does not run/],
    ['a target that cannot fill it in', 'assistant', { dataset: 'four', target: { type: 'model' } }, 400, /only the/],
  ])('refuses %s before it spends anything', async (_, name, body, status, error) => {
    await importCases(server, 'three', lost(3))
    await importCases(
      server,
      'session',
      times(8, (at) => caseOf(`turn-${at}`, 'lost', 'one')),
    )
    model.play(shopModel())
    expect(await start(name, body)).toMatchObject({ status, body: { error: expect.stringMatching(error) } })
    expect(model.requests).toEqual([])
  })

  test('a cancel stops its experiment too, and the version stays', async () => {
    await create('slow')
    const never = new Promise(() => {})
    model.play((seen) => ({ ...shopModel()(seen), until: seen.system.includes(HONEST) ? never : undefined }))
    const { body } = await start('slow', { dataset: 'four' })
    await vi.waitUntil(() => model.requests.some(({ system }) => system.includes(HONEST)), { timeout: 30_000 })
    expect((await server.request('POST', `/api/tasks/${body.taskId}/cancel`)).body.state).toBe('cancelled')
    const { experimentId } = (await server.get('/api/prompts/slow')).versions[0].proposal
    expect((await server.get(`/api/experiments/${experimentId}`)).state).toBe('cancelled')
  })

  test('the assistant optimises its own prompt, once the person approves', async () => {
    const questions = times(4, (at) => ({
      id: `q${at}`,
      input: `Question ${at}`,
      expect: [{ type: 'text', contains: 'sorry' }],
    }))
    await importCases(server, 'own', questions)
    const chat = inTurn([
      use('load_skill', { name: 'prompts' }),
      use('optimise_prompt', { name: 'assistant', dataset: 'own' }),
      finish('See [the proposal](/prompts/assistant?version=1).'),
    ])
    model.play((seen) => {
      if (isOptimiser(seen))
        return finish(REWRITE.calls[0].args.answer, { note: 'x', edits: [{ old: '', new: HONEST }] })
      if (!seen.parts.at(-1).text.startsWith('Question')) return chat(seen)
      return finish(seen.system.includes(HONEST) ? 'Sorry.' : 'All is well.')
    })
    const run = await askAt(server.url, 'Do better.', {
      async onEvent({ type, callId }, chatId) {
        if (type !== 'approval_asked') return
        expect(model.requests).toHaveLength(2)
        await server.request('PUT', `/api/chats/${chatId}/approvals/${callId}`, { approved: true })
      },
    })
    expect(run.all('approval_asked')[0].action).toContain('Optimise version 0 of assistant on own, in up to 6 replays')
    expect(run.all('tool_done')[1].text).toContain('it fixed 2 and broke 0. Pass rate: too few cases to tell')
    expect(run.answer).not.toContain('unverified')
    expect((await server.get('/api/prompts/assistant')).inUse).toBe(0)
  })
})
