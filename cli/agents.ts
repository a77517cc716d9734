import { join } from 'node:path'
import type { Logger } from 'pino'
import { openAssistant } from '../agent/assistant/assistant.ts'
import { createMemories } from '../agent/harness/memory.ts'
import { type InvestigatorOptions, openInvestigator } from '../agent/investigator/investigator.ts'
import { openSchedule } from '../agent/investigator/schedule.ts'
import { loadSkills } from '../agent/skills/load.ts'
import { openSpending } from '../agent/spending.ts'
import { createToolkit } from '../agent/tools/index.ts'
import type { Tracer } from '../agent/tracing.ts'
import type { Services } from '../api/services.ts'
import { createPricer } from '../collector/prices.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Config } from './config.ts'
import type { Stores } from './data-folder.ts'
import { createModels, type Environment } from './models.ts'
import { SKILLS_ROOT, VERSION } from './package.ts'

export interface Agents
  extends Pick<Services, 'assistant' | 'investigator' | 'spending' | 'models' | 'memories' | 'toolkit' | 'tracer'> {
  /** Ends what is running, and sends its spans. The server must still be listening. */
  stop(): Promise<void>
}

interface AgentWiring {
  stores: Stores
  rulebook: Rulebook
  env: Environment
  log: Logger
  config(): Config
  ownUrl(): string
  onFound: InvestigatorOptions['onFound']
}

export async function wireAgents({
  stores,
  rulebook,
  env,
  log,
  config,
  ownUrl,
  onFound,
}: AgentWiring): Promise<Agents> {
  const { telemetry, workspace, folder } = stores
  const models = createModels(env, () => config().models)
  const memories = createMemories(join(folder, 'memory'))
  const toolkit = createToolkit({ telemetry, rulebook })
  // The SDK is slow to load, and a server with no model never needs it.
  let tracing: Promise<Tracer> | undefined
  const tracer = (): Promise<Tracer> => {
    tracing ??= import('../agent/tracing.ts').then(({ createTracer }) => createTracer(ownUrl(), VERSION))
    return tracing
  }
  const assistant = await openAssistant({
    telemetry,
    workspace,
    rulebook,
    models,
    memories,
    tracer,
    tools: toolkit.always,
    skills: () => loadSkills([SKILLS_ROOT, config().skillsFolder], toolkit, (problem) => log.warn(problem)),
    settings: () => config().assistant,
    onError: (err) => log.error({ err }, 'The assistant failed'),
  })
  const schedule = await openSchedule(workspace, () => config().investigator)
  const spending = await openSpending(workspace, schedule.current, ({ vendor, model }, usage) =>
    createPricer(config().prices)({
      models: [model],
      provider: vendor,
      time: Date.now(),
      usage,
      reportedUsd: undefined,
    }),
  )
  const investigator = await openInvestigator({
    telemetry,
    workspace,
    rulebook,
    models,
    toolkit,
    tracer,
    schedule,
    spending,
    onFound,
    settings: () => config().investigator,
    onError: (err) => log.error({ err }, 'The investigator failed'),
  })

  async function stop(): Promise<void> {
    await Promise.all([assistant.stop(), investigator.stop()])
    await (await tracing)?.close()
  }
  return { assistant, investigator, spending, models, memories, toolkit, tracer, stop }
}
