import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { applyPatch } from 'diff'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { ownPrompts } from '../../../evals/prompts/own.ts'
import { patchOf } from '../../../evals/prompts/patch.ts'
import { pathOf, tracehound } from '../../support/process.ts'
import { scratchFolder, startTestServer } from '../../support/server.ts'
import { agentTurn, request, say, times, traceIdOf } from '../../support/traces.ts'
import { SUPPORT, turnUnder } from './support.ts'

const folder = scratchFolder()
const options = { data: join(folder.path, 'data'), config: { skillsFolder: join(folder.path, 'skills') } }
let server
beforeAll(async () => {
  server = await startTestServer(options)
})
afterAll(async () => {
  await server.close()
  folder.remove()
})

const post = async (path, body) => (await server.request('POST', `/api/prompts/${path}`, body)).body
const save = (name, text, rest = {}) => post(`${name}/versions`, { text, ...rest })
const get = (path) => server.get(`/api/prompts/${path}`)

describe('versions', () => {
  test('only the first is in use by being saved, and each knows its parent', async () => {
    expect(await save('notes', 'One')).toEqual({ name: 'notes', version: 1, isNew: true, inUse: 1 })
    expect(await save('notes', 'Two', { note: 'More' })).toMatchObject({ version: 2, inUse: 1 })
    await save('notes', 'Three', { parent: 2 })
    expect(await get('notes/text')).toEqual({ name: 'notes', version: 1, text: 'One' })
    expect((await get('notes')).versions).toMatchObject([
      { version: 3, parent: 2 },
      { version: 2, parent: 1, note: 'More', origin: 'typed' },
      { version: 1, parent: null },
    ])
  })

  test('going back undoes one switch after another', async () => {
    for (const version of [2, 2, 3]) await post('notes/use', { version })
    expect(await post('notes/back', {})).toMatchObject({ inUse: 2, previous: 1 })
    const { switches, ...prompt } = await post('notes/back', {})
    expect(prompt).toMatchObject({ inUse: 1, previous: null })
    expect(switches.map(({ from, to, isBack }) => [from, to, isBack])).toEqual([
      [2, 1, true],
      [3, 2, true],
      [2, 3, false],
      [1, 2, false],
    ])
    expect((await post('notes/back', {})).error).toBe('notes has no switch to go back on')
  })

  test('of two switches from the same version, one wins', async () => {
    const answers = await Promise.all([2, 3].map((version) => post('notes/use', { version, from: 1 })))
    expect(answers.filter(({ error }) => /is in use now, not 1/.test(error))).toHaveLength(1)
  })

  test('the same text makes no version, however it was saved, and saves at once lose none', async () => {
    const saved = await Promise.all(times(6, (at) => save('racing', `a\nb ${at}`)))
    expect(saved.map(({ version }) => version).sort()).toEqual([1, 2, 3, 4, 5, 6])
    expect(await save('racing', '\ufeffa\r\nb 4\r\n')).toMatchObject({ version: saved[4].version, isNew: false })
  })

  test('a diff is from the version in use to the latest, unless others are named', async () => {
    await save('lines', 'a\nb\nc')
    await save('lines', 'a\nB\nc')
    const patch = '--- lines, version 1\n+++ lines, version 2\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c'
    expect(await get('lines/diff')).toEqual({ from: 1, to: 2, patch })
    await post('lines/use', { version: 2 })
    expect((await get('lines/diff')).patch).toBe(patch)
    expect((await get('lines/diff?from=2&to=1')).patch).toContain('-B\n+b')
    expect((await get('lines/diff?from=2&to=2')).patch).toBe('')
  })

  test('texts with nothing in common still get a diff that applies', () => {
    const [from, to] = ['a', 'b'].map((label) => ({ label, text: times(1500, (at) => label + at).join('\n') }))
    expect(applyPatch(`${from.text}\n`, `${patchOf(from, to)}\n`)).toBe(`${to.text}\n`)
  })

  test.each([
    ['My Prompt', { text: 'x' }, /cannot be a prompt's name/],
    ['skill-nothing', { text: 'x' }, /no such skill/],
    ['fresh', { text: ' \n' }, /empty/],
    ['fresh', { text: 'x'.repeat(200_001) }, /over 200,000 characters/],
    ['skill-cost', { text: 'x'.repeat(20_001) }, /over 20,000 characters/],
    ['fresh', { text: 'x', parent: 1 }, /no prompt fresh/],
    ['lines', { text: 'x', parent: 0 }, /no version 0 Its versions are 1 to 2/],
    ['assistant', { text: 'Be brief.' }, /lacks \{\{views\}\}.* Write \{\{views\}\} where/],
    ['investigator', { text: '{{views}}' }, /lacks \{\{job\}\},/],
  ])('%s refuses a bad version, and stores nothing (%#)', async (name, body, why) => {
    const before = await server.get('/api/prompts')
    const { error, hint } = await post(`${name}/versions`, body)
    expect(`${error} ${hint}`).toMatch(why)
    expect(await server.get('/api/prompts')).toEqual(before)
  })

  test('a prompt of yours can be deleted, and one of ours cannot', async () => {
    await server.request('DELETE', '/api/prompts/racing')
    expect((await get('racing/text')).error).toBe('there is no prompt racing')
    expect(await save('racing', 'anew')).toMatchObject({ version: 1 })
    expect((await server.request('DELETE', '/api/prompts/judge')).status).toBe(400)
  })
})

describe('our own prompts', () => {
  const writeSkill = (text) => {
    mkdirSync(join(options.config.skillsFolder, 'größe'), { recursive: true })
    writeFileSync(join(options.config.skillsFolder, 'größe', 'SKILL.md'), `---\ndescription: Sizes\n---\n${text}\n`)
  }

  test('it says when the built-in text has changed under the version in use, until a person has looked', async () => {
    const name = 'skill-größe'
    writeSkill('Measure.')
    await save(name, 'Measure twice.')
    expect(await post(`${name}/use`, { version: 1 })).toMatchObject({ kind: 'skill', isOutdated: false })
    writeSkill('Measure in metres.')
    await save(name, 'Measure thrice.')
    expect(await post(`${name}/use`, { version: 2 })).toMatchObject({ isOutdated: true, formerBuiltIn: 'Measure.' })
    expect((await get(`${name}/text?version=0`)).text).toBe('Measure in metres.')
    expect(await save(name, 'Measure thrice.', { parent: 0 })).toMatchObject({ version: 2, isNew: false })
    expect((await get(name)).isOutdated).toBe(false)
    writeSkill('Weigh.')
    expect(await get(name)).toMatchObject({ isOutdated: true, formerBuiltIn: 'Measure in metres.' })
    expect((await post(`${name}/use`, { version: 0 })).isOutdated).toBe(false)
  })

  test('every text that the source words is listed, and in the manual', () => {
    const files = ['agent', 'evals'].flatMap((root) =>
      readdirSync(pathOf(root), { recursive: true }).flatMap((file) =>
        file.endsWith('.ts') ? pathOf(`${root}/${file}`) : [],
      ),
    )
    const worded = files.flatMap((file) =>
      [...readFileSync(file, 'utf8').matchAll(/wording(?:\?\.)?\('([\w-]+)'/g)].map(([, name]) => name),
    )
    const names = ownPrompts([]).map(({ name }) => name)
    expect(worded.length).toBeGreaterThan(5)
    expect(names).toEqual(expect.arrayContaining(worded))
    const manual = readFileSync(pathOf('docs/prompts.md'), 'utf8')
    expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([])
  })
})

describe('lifting', () => {
  const lift = (trace, rest = {}) => post('lift', { turnId: traceIdOf(trace), ...rest })

  test('stores a text once, and a changed one as a version that is not in use', async () => {
    for (const [trace, system] of [
      [1, SUPPORT],
      [2, `${SUPPORT}\n`],
      [3, `${SUPPORT}\nBe kind.`],
    ])
      await server.send(turnUnder(system, { trace, agent: 'Support Bot' }), { 'x-tracehound-project': 'shop' })
    const name = 'shop-support-bot'
    expect(await lift(1)).toEqual({ name, version: 1, isNew: true, inUse: 1 })
    expect(await lift(2)).toEqual({ name, version: 1, isNew: false, inUse: 1 })
    expect(await lift(3)).toEqual({ name, version: 2, isNew: true, inUse: 1 })
    expect((await get(`${name}/text`)).text).toBe(SUPPORT)
    expect((await get(name)).versions[0]).toMatchObject({ origin: 'lifted', turnId: traceIdOf(3), parent: 1 })
    expect(await lift(3, { name: 'copy' })).toMatchObject({ name: 'copy', version: 1, isNew: true })
  })

  test("somebody's agent with the name of one of ours gets a prompt of its own", async () => {
    await server.send(turnUnder('Judge cakes.', { trace: 4, agent: 'judge' }), { 'x-tracehound-project': 'judge' })
    expect((await lift(4)).name).toBe('my-judge')
    expect((await get('judge')).latest).toBe(0)
  })

  test('agents whose names are in another script are kept apart', async () => {
    for (const [trace, agent] of [
      [5, '客服'],
      [6, '退款'],
    ])
      await server.send(turnUnder(`You are ${agent}`, { trace, agent }))
    expect([await lift(5), await lift(6)]).toMatchObject([{ version: 1 }, { version: 1 }])
  })

  test('says why a turn has none', async () => {
    await server.send(request(agentTurn([say('Hello.')], { trace: 7 })))
    expect((await lift(7)).error).toContain('does not record a system prompt')
    expect((await lift(1, { exchange: 2 })).error).toBe('the turn has no request 2')
  })
})

describe('the command', () => {
  const run = (args) => tracehound(['prompts', ...args, '--server', server.url])

  test('saves a file from Windows, and prints the very text', async () => {
    const file = join(folder.path, 'prompt.txt')
    writeFileSync(file, Buffer.from('\ufeffa\r\n\tü\r\nc\r\n', 'utf16le'))
    expect((await run(['save', 'lines', file, '--note', 'Tabs'])).stdout).toBe(
      'Saved version 3 of lines.\nVersion 2 stays in use. To switch: tracehound prompts use lines 3\n',
    )
    expect((await run(['get', 'lines', '3'])).stdout).toBe('a\n\tü\nc\n')
  })
})

test('all of it outlasts a restart', async () => {
  await save('judge', 'Be strict.')
  await post('judge/use', { version: 1 })
  const read = () => Promise.all([server.get('/api/prompts'), get('notes'), get('notes/text?version=2')])
  const before = await read()
  await server.close()
  server = await startTestServer(options)
  expect(await read()).toEqual(before)
  expect(server.evals.prompts.wording('judge', 'Built in.')).toBe('Be strict.')
})
