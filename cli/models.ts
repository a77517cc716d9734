import { z } from 'zod'
import type { Provider } from '../agent/harness/provider.ts'
import { type Endpoint, FORMATS, type Format, VARIABLES } from '../agent/providers/adapter.ts'
import { connect } from '../agent/providers/connect.ts'
import { DEFAULT_MODELS, type ModelStatus, type Models, type ModelTask, TASKS } from '../agent/providers/models.ts'

export type Environment = Record<string, string | undefined>

/** The `models` section of the config file. A bad name is a problem for `status`, and never stops the server. */
export const modelsSchema = z
  .strictObject(Object.fromEntries(TASKS.map((task) => [task, z.unknown().optional()])))
  .prefault({})

const HOMES = { anthropic: 'https://api.anthropic.com', openai: 'https://api.openai.com/v1', compatible: undefined }
const FORMS = 'Write anthropic:ID, openai:ID, or compatible:ID for a Chat Completions server such as Ollama.'

type Choice = Pick<Endpoint, 'format' | 'model'>

class Unusable extends Error {}

export function createModels(env: Environment, config: () => z.output<typeof modelsSchema>): Models {
  // Kept, because a provider learns what its server refuses.
  const providers = new Map<string, Provider>()

  function choose(task: ModelTask): Endpoint | Unusable | null {
    return endpointFor(() => namedFor(task) ?? defaultFor(task, namedFor('chat'), env))
  }

  function connected(endpoint: Endpoint): Provider {
    const provider = providers.get(nameOf(endpoint)) ?? connect(endpoint)
    providers.set(nameOf(endpoint), provider)
    return provider
  }

  function endpointFor(chosen: () => Choice | undefined): Endpoint | Unusable | null {
    try {
      const choice = chosen()
      const isShared =
        choice?.format === 'compatible' || TASKS.some((other) => /^compatible\s*:/i.test(givenFor(other)?.name ?? ''))
      return choice ? endpointOf(choice, env, isShared) : null
    } catch (error) {
      if (error instanceof Unusable) return error
      throw error
    }
  }

  function givenFor(task: ModelTask): { source: string; name: string } | undefined {
    const own = `TRACEHOUND_MODEL_${task.toUpperCase()}`
    return [
      { source: own, name: tidy(env[own]) },
      { source: `models.${task} in the config file`, name: tidy(config()[task]) },
      { source: 'TRACEHOUND_MODEL', name: tidy(env.TRACEHOUND_MODEL) },
    ].find(({ name }) => name)
  }

  function namedFor(task: ModelTask): Choice | undefined {
    const given = givenFor(task)
    return given && parseName(given.source, given.name)
  }

  return {
    providerFor(task) {
      const endpoint = choose(task)
      return endpoint && !(endpoint instanceof Unusable) ? connected(endpoint) : null
    },
    providerNamed(name) {
      const endpoint = endpointFor(() => parseName("The model's name", tidy(name))) as Endpoint | Unusable
      return endpoint instanceof Unusable ? endpoint.message : connected(endpoint)
    },
    status() {
      const choices = TASKS.map(choose)
      const names = choices.map((choice) => (choice && !(choice instanceof Unusable) ? nameOf(choice) : null))
      const problems = new Set(choices.flatMap((choice) => (choice instanceof Unusable ? choice.message : [])))
      return {
        models: Object.fromEntries(TASKS.map((task, index) => [task, names[index]])) as ModelStatus['models'],
        problem: [...problems].join(' ') || null,
      }
    },
  }
}

function nameOf({ format, model }: Endpoint): string {
  return `${format}:${model}`
}

/** Env files, Docker and Windows' `set` leave quotes and spaces in a value. */
function tidy(value: unknown): string {
  // YAML reads `{ openai: gpt-6-luna }` as a map.
  const text = typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value)
  return text.replace(/^[\s"'“”‘’]+|[\s"'“”‘’]+$/g, '')
}

function parseName(source: string, name: string): Choice {
  const [prefix = '', ...rest] = name.split(':')
  const format = FORMATS.find((known) => known === prefix.trim().toLowerCase())
  const model = tidy(rest.join(':'))
  if (/^sk-/.test(format ? model : name))
    throw new Unusable(`${source} holds what looks like a key, where a model belongs. ${FORMS}`)
  if (format && model) return { format, model }
  if (format) throw new Unusable(`${source} names no model. Write its id after "${format}:".`)
  // The value is repeated only where it is plainly a model's name, since it might be a key.
  const [, server, local] = /^(ollama|vllm|llama\.?cpp|lmstudio|local)[:/](\S+)$/i.exec(name) ?? []
  const [, id] = /^(?:\w+\/)?((?:claude|gpt)-[\w.-]+)$/.exec(name) ?? []
  const meant = server ? `compatible:${local}` : id && `${id.startsWith('claude') ? 'anthropic' : 'openai'}:${id}`
  throw new Unusable(`${source} does not begin with a known provider. ${meant ? `Write ${meant}.` : FORMS}`)
}

/** It stays with the chat's provider, so that a key set for another program draws no data to its vendor. */
function defaultFor(task: ModelTask, chat: Choice | undefined, env: Environment): Choice | undefined {
  const format = chat?.format ?? (['anthropic', 'openai'] as const).find((it) => tidy(env[VARIABLES[it].key]))
  if (format === 'compatible') return chat
  if (format) return { format, model: DEFAULT_MODELS[format][task] }
  if (!tidy(env.OPENAI_BASE_URL) || task !== 'chat') return undefined
  throw new Unusable('OPENAI_BASE_URL is set, but no model is named. Set TRACEHOUND_MODEL to compatible:ID.')
}

/** `isShared`: some task has a compatible model, so OPENAI_BASE_URL is the address of that one's server. */
function endpointOf({ format, model }: Choice, env: Environment, isShared: boolean): Endpoint {
  const variables = VARIABLES[format]
  const key = tidy(env[variables.key]) || undefined
  const baseUrl = urlOf(tidy(env[variables.url]) || HOMES[format], format)
  if (!key && format !== 'compatible') {
    const orElse = format === 'openai' ? `, or write compatible:${model} for a server that needs no key` : ''
    throw new Unusable(`${format}:${model} needs a key. Set ${variables.key}${orElse}.`)
  }
  if (key && /[^!-~]/.test(key))
    throw new Unusable(`${variables.key} holds a space or another character that no key has. Copy the key again.`)
  const { hostname } = new URL(baseUrl)
  const isAnthropics = key?.startsWith('sk-ant-')
  if (isAnthropics && format !== 'anthropic' && hostname !== 'api.anthropic.com')
    throw new Unusable('OPENAI_API_KEY holds an Anthropic key, which is not sent. Put it in ANTHROPIC_API_KEY.')
  const isOpenAis = /^sk-((proj|svcacct|admin)-|\w+T3BlbkFJ)/.test(key ?? '')
  if (isOpenAis && format === 'anthropic')
    throw new Unusable('ANTHROPIC_API_KEY holds an OpenAI key, which is not sent. Put it in OPENAI_API_KEY.')
  // A key that OpenAI issued is often in the environment for other programs, and is not for another maker's server.
  const isWithheld = isOpenAis && isShared && !/(^|\.)api\.openai\.com$/.test(hostname)
  if (isWithheld && format === 'openai')
    throw new Unusable(
      `openai:${model} would take your OpenAI key to the compatible server at OPENAI_BASE_URL. Use only one of the two.`,
    )
  return { format, model, baseUrl, key: isWithheld ? undefined : key }
}

function urlOf(given: string | undefined, format: Format): string {
  const variable = VARIABLES[format].url
  const example = HOMES[format] ?? 'http://127.0.0.1:11434/v1'
  if (!given) throw new Unusable(`A compatible model needs its server's address. Set ${variable}, as in ${example}.`)
  const url = /^https?:\/\//i.test(given) && URL.canParse(given) ? new URL(given) : undefined
  if (!url) throw new Unusable(`${variable} is not an http or https address. Write it as in ${example}.`)
  if (url.username || url.password || url.search)
    throw new Unusable(
      `${variable} holds a password or a query. Take it out, and put a key in ${VARIABLES[format].key}.`,
    )
  // People paste the address of the route itself.
  const route = format === 'anthropic' ? /(\/v1(\/messages)?)?\/*$/ : /(\/chat\/completions|\/responses)?\/*$/
  return url.origin + url.pathname.replace(route, '')
}
