import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { parseConfig } from '../cli/config.ts'
import { pathOf } from './support/process.ts'
import { startTestServer } from './support/server.ts'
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
