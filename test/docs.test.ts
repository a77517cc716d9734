import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { parseConfig } from '../cli/config.ts'
import { pathOf, tracehound } from './support/process.ts'
import { scratchFolder, startTestServer } from './support/server.ts'
import { agentTurn, call, request, say } from './support/traces.ts'

const pages = readdirSync(pathOf('docs')).filter((name) => name.endsWith('.md'))
const examplesIn = (language) =>
  pages
    .flatMap((name) => [...readFileSync(pathOf(`docs/${name}`), 'utf8').matchAll(/```(\w+)\n(.*?)```/gs)])
    .flatMap(([, kind, code]) => (kind === language ? code : []))

test('the config files in the docs are valid', () => {
  const examples = examplesIn('yaml')
  expect(examples.length).toBeGreaterThan(0)
  for (const example of examples) expect(() => parseConfig(parse(example)), example).not.toThrow()
})

test('the SQL in the docs runs, and the example rule finds what it says', async () => {
  const server = await startTestServer()
  await server.send(
    request(agentTurn([call('refund', { amount: 900 }, 'ok'), call('note', 'plain text', 'ok'), say('Done.')])),
  )
  const messages = []
  for (const sql of examplesIn('sql')) messages.push(...(await server.sql(sql)).flatMap((row) => row.message ?? []))
  await server.close()
  expect(messages).toEqual(['Refunded 900'])
})

test('the Node agent of the replay page continues the trace that it is given', async () => {
  const { path: cwd, remove } = scratchFolder()
  onTestFinished(remove)
  symlinkSync(pathOf('node_modules'), join(cwd, 'node_modules'))
  writeFileSync(
    join(cwd, 'agent.mjs'),
    examplesIn('js').find((code) => code.includes('TRACEPARENT')),
  )
  const checks = [
    { type: 'tool', tool: 'search' },
    { type: 'text', contains: 'Any boots?' },
  ]
  writeFileSync(join(cwd, 'cases.jsonl'), JSON.stringify({ input: 'Any boots?', expect: checks }))
  const ran = await tracehound(['eval', 'cases.jsonl', '--command', `"${process.execPath}" agent.mjs`], { cwd })
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining('1 case: 1 passed.') })
})

const proseOf = (page) => readFileSync(pathOf(page), 'utf8').replace(/```.*?```/gs, '')
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-')
const anchorsIn = (page) => [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) => anchorOf(heading))

test('every link leads to a file and a heading, and the README leads to every page', () => {
  const inDocs = pages.map((name) => `docs/${name}`)
  const others = [
    'README.md',
    'CONTRIBUTING.md',
    'examples/README.md',
    'examples/python/README.md',
    'test/released/README.md',
  ]
  const links = [...inDocs, ...others].flatMap((page) =>
    [
      ...proseOf(page)
        .replace(/`[^`]*`/g, '')
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
    ].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  )
  const isBroken = ({ target, anchor }) =>
    !existsSync(pathOf(target)) || (anchor && !anchorsIn(target).includes(anchor))
  expect(links.filter(isBroken)).toEqual([])
  expect(inDocs.filter((name) => !links.some(({ page, target }) => page === 'README.md' && target === name))).toEqual(
    [],
  )
})
