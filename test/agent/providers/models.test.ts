import { expect, test, vi } from 'vitest'
import { FORMATS } from '../../../agent/providers/adapter.ts'
import { HOW_TO_SET } from '../../../agent/providers/models.ts'
import { parseConfig } from '../../../cli/config.ts'
import { createModels } from '../../../cli/models.ts'
import { DUMMY_KEY, startModelServer } from '../../support/model-server.ts'
import { promptWith } from './support.ts'

const loaded = vi.hoisted(() => [])
vi.mock('openai', (original) => loaded.push('openai') && original())
vi.mock('@anthropic-ai/sdk', (original) => loaded.push('anthropic') && original())

const modelsOf = (env, models = {}) => createModels(env, () => parseConfig({ models }).models)
const ask = (env) => modelsOf(env).providerFor('chat').respond(promptWith(), { signal: new AbortController().signal })
const KEYS = { ANTHROPIC_API_KEY: DUMMY_KEY, OPENAI_API_KEY: DUMMY_KEY }
const LOCAL = { OPENAI_BASE_URL: 'http://127.0.0.1:11434/v1' }
const all = (name) => ({ chat: name, filter: name, memory: name, investigator: name, judge: name })

test('no SDK is loaded until a model is asked', () => {
  expect(modelsOf(KEYS, { judge: 'openai:gpt-6-luna' }).providerFor('judge')).toMatchObject({
    vendor: 'openai',
    model: 'gpt-6-luna',
  })
  expect(loaded).toEqual([])
})

test.each([
  [{}, all(null)],
  [{ ANTHROPIC_API_KEY: ' ', OPENAI_API_KEY: '""', TRACEHOUND_MODEL: '' }, all(null)],
  [
    KEYS,
    {
      ...all('anthropic:claude-sonnet-5-5'),
      filter: 'anthropic:claude-haiku-5-5',
      memory: 'anthropic:claude-haiku-5-5',
    },
  ],
  [
    { OPENAI_API_KEY: DUMMY_KEY },
    { ...all('openai:gpt-6.1-terra'), filter: 'openai:gpt-6-luna', memory: 'openai:gpt-6-luna' },
  ],
  [{ ...KEYS, TRACEHOUND_MODEL: ' "OpenAI: gpt-4.1"\r' }, all('openai:gpt-4.1')],
  [
    { ...KEYS, ...LOCAL, TRACEHOUND_MODEL: 'compatible:hf.co/Qwen/Qwen3:Q4_K_M' },
    all('compatible:hf.co/Qwen/Qwen3:Q4_K_M'),
  ],
  [{ ...KEYS, ...LOCAL, TRACEHOUND_MODEL_CHAT: 'compatible:local' }, all('compatible:local')],
  [
    { ...KEYS, TRACEHOUND_MODEL_CHAT: 'openai:o3' },
    expect.objectContaining({ chat: 'openai:o3', memory: 'openai:gpt-6-luna' }),
  ],
])('%j', (env, models) => {
  expect(modelsOf(env).status()).toEqual({ models, problem: null })
})

test("a task's variable comes before the config file, which is read anew each time", () => {
  const config = { chat: 'openai:from-file', judge: 'openai:from-file', memory: null }
  const models = modelsOf({ ...KEYS, TRACEHOUND_MODEL: 'anthropic:all', TRACEHOUND_MODEL_CHAT: 'openai:own' }, config)
  expect(models.status().models).toEqual({ ...all('anthropic:all'), chat: 'openai:own', judge: 'openai:from-file' })
  expect(models.providerFor('judge')).toBe(models.providerFor('judge'))
  config.judge = 'anthropic:edited'
  expect(models.providerFor('judge').model).toBe('edited')
})

test.each([
  [
    { ...KEYS, TRACEHOUND_MODEL: 'claude-opus-5-5' },
    /^TRACEHOUND_MODEL does not .* Write anthropic:claude-opus-5-5\.$/,
  ],
  [{ TRACEHOUND_MODEL: 'openai/gpt-6-luna' }, /Write openai:gpt-6-luna\./],
  [{ TRACEHOUND_MODEL: 'ollama:qwen3:8b' }, /Write compatible:qwen3:8b\./],
  [{ TRACEHOUND_MODEL_CHAT: 'secret' }, /^TRACEHOUND_MODEL_CHAT .* Write anthropic:ID, openai:ID/],
  [{ ...KEYS, TRACEHOUND_MODEL: 'openai:sk-secret' }, /looks like a key/],
  [{ ...KEYS, TRACEHOUND_MODEL: 'anthropic' }, /names no model/],
  [{ OPENAI_API_KEY: 'secret', TRACEHOUND_MODEL: 'anthropic:x' }, /needs a key. Set ANTHROPIC_API_KEY/],
  [{ TRACEHOUND_MODEL: 'compatible:x' }, /Set OPENAI_BASE_URL/],
  [LOCAL, /no model is named/],
  [{ ...KEYS, ANTHROPIC_BASE_URL: 'localhost:8080' }, /ANTHROPIC_BASE_URL is not an http/],
  [{ ...KEYS, ANTHROPIC_BASE_URL: 'http://me:secret@127.0.0.1' }, /holds a password/],
  [{ ANTHROPIC_API_KEY: 'secret\u200bkey' }, /Copy the key again/],
  [{ OPENAI_API_KEY: 'sk-ant-secret' }, /Put it in ANTHROPIC_API_KEY/],
  [{ ANTHROPIC_API_KEY: 'sk-proj-secret' }, /Put it in OPENAI_API_KEY/],
  [
    {
      ...LOCAL,
      OPENAI_API_KEY: 'sk-proj-secret',
      TRACEHOUND_MODEL: 'openai:x',
      TRACEHOUND_MODEL_JUDGE: 'compatible:y',
    },
    /would take your OpenAI key/,
  ],
])('%j is a problem', (env, problem) => {
  const models = modelsOf(env)
  expect(models.providerFor('chat')).toBeNull()
  expect(models.status().problem).toMatch(problem)
  expect(models.status().problem).not.toContain('secret')
})

test.each([5, { openai: 'gpt-6-luna' }])('%j in the config file spoils only its own task', (judge) => {
  expect(modelsOf(KEYS, { judge }).status()).toMatchObject({
    models: { chat: 'anthropic:claude-sonnet-5-5', judge: null },
    problem: expect.stringMatching(/^models.judge in the config file/),
  })
})

test.each(FORMATS)('%s is reached through quoted values and a pasted route, with its own key alone', async (format) => {
  const server = await startModelServer(format)
  const route = { anthropic: '/v1/messages', openai: '/', compatible: '/chat/completions' }[format]
  const env = Object.entries(server.env).map(([name, value]) => [
    name,
    ` '${value}${name.endsWith('URL') ? route : ''}'\n`,
  ])
  const reply = await ask({ ANTHROPIC_API_KEY: 'other', OPENAI_API_KEY: 'other', ...Object.fromEntries(env) })
  await server.close()
  expect(reply.text).toBe('Hello.')
  expect(JSON.stringify(server.headers)).not.toContain('other')
})

test('a key that OpenAI issued does not go to a compatible server', async () => {
  const server = await startModelServer('compatible')
  const reply = await ask({ ...server.env, OPENAI_API_KEY: 'sk-proj-dummy' })
  await server.close()
  expect(reply.text).toBe('Hello.')
  expect(server.headers[0]).not.toHaveProperty('authorization')
})

test.each(HOW_TO_SET)('the variables for $title are enough', ({ commands }) => {
  const env = Object.fromEntries([...commands.matchAll(/^export (\w+)=(.*)$/gm)].map((match) => match.slice(1)))
  expect(modelsOf(env).status()).toEqual({ models: all(expect.any(String)), problem: null })
})
