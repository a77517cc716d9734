import { join } from 'node:path'
import type { Logger } from 'pino'
import { openAssistant } from '../agent/assistant/assistant.ts'
import type { Reach } from '../agent/assistant/reach.ts'
import { createMemories } from '../agent/harness/memory.ts'
import type { Skill } from '../agent/harness/tool.ts'
import { type InvestigatorOptions, openInvestigator } from '../agent/investigator/investigator.ts'
import { openSchedule } from '../agent/investigator/schedule.ts'
import { OWN_PROJECT } from '../agent/own-project.ts'
import { loadSkills } from '../agent/skills/load.ts'
import { openSpending, type Price } from '../agent/spending.ts'
import { createToolkit } from '../agent/tools/index.ts'
import type { Tracer } from '../agent/tracing.ts'
import type { Services } from '../api/services.ts'
import { recordingOf } from '../collector/assembly/recording.ts'
import { createPricer } from '../collector/prices.ts'
import { openEvals } from '../evals/index.ts'
import type { ReplayOptions } from '../evals/replay/index.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Config } from './config.ts'
import type { Stores } from './data-folder.ts'
import { createModels, type Environment } from './models.ts'
import { EVAL_SKILLS_ROOT, SKILLS_ROOT, VERSION } from './package.ts'

export interface Agents
  extends Pick<
    Services,
    'assistant' | 'investigator' | 'evals' | 'spending' | 'models' | 'memories' | 'toolkit' | 'tracer'
  > {
  /** Ends what is running, and sends its spans. The server must still be listening. */
  stop(): Promise<void>
}

interface AgentWiring {
  stores: Stores
  anyTurn: Services['anyTurn']
  rulebook: Rulebook
  env: Environment
  log: Logger
  config(): Config
  ownUrl(): string
  keyring: Services['keyring']
  onFound: InvestigatorOptions['onFound']
  replayOptions: ReplayOptions
}

export async function wireAgents({
  stores,
  anyTurn,
  rulebook,
  env,
  log,
  config,
  ownUrl,
  keyring,
  onFound,
  replayOptions,
}: AgentWiring): Promise<Agents> {
  const { telemetry, workspace, folder } = stores
  const models = createModels(env, () => config().models)
  const toolkit = createToolkit({ telemetry: anyTurn, rulebook })
  // The SDK is slow to load, and a server with no model never needs it.
  let tracing: Promise<Tracer> | undefined
  const tracer = (): Promise<Tracer> => {
    tracing ??= import('../agent/tracing.ts').then(({ createTracer }) =>
      createTracer({ url: ownUrl(), key: keyring.ownKey }, VERSION),
    )
    return tracing
  }
  const skills = (): Promise<Skill[]> =>
    loadSkills([SKILLS_ROOT, EVAL_SKILLS_ROOT, config().skillsFolder], toolkit, (problem) => log.warn(problem))
  const price: Price = ({ vendor, model }, usage) =>
    createPricer(config().prices)({
      models: [model],
      provider: vendor,
      time: Date.now(),
      usage,
      reportedUsd: undefined,
    })
  const schedule = await openSchedule(workspace, () => config().investigator)
  const spending = await openSpending(workspace, schedule.current, price)
  const evals = await openEvals(
    {
      telemetry,
      workspace,
      rulebook,
      models,
      spending,
      price,
      toolkit,
      skills,
      tracer,
      ownUrl,
      assistantSettings: () => config().assistant,
      record: recordingOf,
      onError: (err) => log.error({ err }, 'An evaluation failed'),
    },
    replayOptions,
  )
  toolkit.onDemand.push(...evals.tools)
  const { wording } = evals.prompts
  const memories = createMemories(join(folder, 'memory'), wording)
  const assistant = await openAssistant({
    telemetry: anyTurn,
    workspace,
    rulebook,
    models,
    memories,
    tracer,
    tools: toolkit.always,
    skills,
    wording,
    hasPage: evals.hasPage,
    settings: () => config().assistant,
    onError: (err) => log.error({ err }, 'The assistant failed'),
  })
  const shared = telemetry.without(OWN_PROJECT)
  const sharedReach: Reach = {
    telemetry: { ...telemetry, sql: shared.sql, reads: shared.reads },
    toolkit: createToolkit({ telemetry: { ...telemetry, ...shared }, rulebook }),
  }
  const investigator = await openInvestigator({
    sharedReach: () => (keyring.isRequired() ? sharedReach : undefined),
    telemetry,
    workspace,
    rulebook,
    models,
    toolkit,
    tracer,
    schedule,
    spending,
    onFound,
    wording,
    settings: () => config().investigator,
    onError: (err) => log.error({ err }, 'The investigator failed'),
  })

  async function stop(): Promise<void> {
    await Promise.all([assistant.stop(), investigator.stop(), evals.stop()])
    await (await tracing)?.close()
  }
  return { assistant, investigator, evals, spending, models, memories, toolkit, tracer, stop }
}
