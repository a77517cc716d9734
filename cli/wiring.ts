import type { Hono } from 'hono'
import type { Logger } from 'pino'
import { createApp } from '../api/app.ts'
import { assembleTurn } from '../collector/assembly/turn.ts'
import { createIntake, type Intake } from '../collector/intake.ts'
import { createPricer } from '../collector/prices.ts'
import { BUILTIN_RULES } from '../rules/builtin/index.ts'
import { type Checker, checkTurn } from '../rules/check.ts'
import { createEngine, type Engine } from '../rules/engine.ts'
import { createResolver } from '../rules/settings.ts'
import type { Finding } from '../store/finding.ts'
import { stableId } from '../store/ids.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Config } from './config.ts'
import { VERSION } from './package.ts'

/** The parts of the product, joined up. It listens nowhere and scans nothing until it is told to. */
export interface Tracehound {
  telemetry: Telemetry
  intake: Intake
  engine: Engine
  app: Hono
  close(): Promise<void>
}

export interface Wiring {
  telemetry: Telemetry
  config: Config
  log: Logger
  webRoot?: string | undefined
}

export function wire({ telemetry, config, log, webRoot }: Wiring): Tracehound {
  const logError =
    (message: string) =>
    (err: unknown): void =>
      log.error({ err }, message)
  const price = createPricer(config.prices)
  const checker: Checker = {
    rules: BUILTIN_RULES,
    resolve: createResolver(config),
    onRuleError: (rule, turn, err) => log.error({ err, rule: rule.id, turnId: turn.turnId }, 'A rule failed'),
  }
  const recipe = stableId(VERSION, JSON.stringify([config.prices, config.rules, config.overrides]))

  const engine = createEngine({
    changes: telemetry.changes,
    assemble: (changed) => assembleTurn(changed, price),
    async check(turns) {
      const findings: Finding[][] = []
      for (const turn of turns) findings.push(await checkTurn(turn, checker))
      return findings.flat()
    },
    freshness: () => ({ recipe, quietBefore: Date.now() - Math.round(config.closeAfterSeconds * 1000) }),
    onError: logError('Scanning failed'),
  })
  const intake = createIntake({
    append: telemetry.append,
    onCommitted: engine.wake,
    onError: logError('Storing spans failed'),
  })
  const app = createApp({
    telemetry,
    intake,
    pendingTurns: engine.pending,
    webRoot,
    onError: logError('A request failed'),
  })

  async function close(): Promise<void> {
    await engine.stop()
    await telemetry.close()
  }

  return { telemetry, intake, engine, app, close }
}
