import type { Hono } from 'hono'
import type { Logger } from 'pino'
import { openKeyring } from '../api/access/keyring.ts'
import { createApp } from '../api/app.ts'
import type { Services } from '../api/services.ts'
import { assembleTurn } from '../collector/assembly/turn.ts'
import { createIntake } from '../collector/intake.ts'
import { createJoiner } from '../collector/joining/index.ts'
import { createPricer } from '../collector/prices.ts'
import { createRedactor } from '../collector/redaction/redactor.ts'
import { saltIn } from '../collector/redaction/salt.ts'
import { openOutbox } from '../rules/alerts/outbox.ts'
import { openTargetBook } from '../rules/alerts/target-book.ts'
import { type AlertedTurn, findOccasions } from '../rules/alerts/watch.ts'
import { createEngine, type ScanPlan } from '../rules/engine.ts'
import { createPreviewer } from '../rules/preview/preview.ts'
import { openRulebook } from '../rules/rulebook.ts'
import type { Finding } from '../store/finding.ts'
import { stableId } from '../store/ids.ts'
import { withReplays } from '../store/replays.ts'
import { wireAgents } from './agents.ts'
import type { Config } from './config.ts'
import { createDataCare } from './data-care.ts'
import type { Stores } from './data-folder.ts'
import { openDemo } from './demo.ts'
import type { Environment } from './models.ts'
import { VERSION } from './package.ts'
import { createReplayStore } from './replay-store.ts'

/** The parts of the product, joined up. It listens nowhere, and scans and sends nothing, until it is told to. */
export interface Tracehound extends Services {
  app: Hono
  /** Starts scanning and alerting. `url` is where it can be reached. */
  start(url: string): void
  configure(config: Config): void
  /** Goes before the server stops listening, since the agents send it their last spans. */
  stopAgents(): Promise<void>
  /** Resolves once the replays' store has no turn pending. */
  scanReplays(): Promise<void>
  close(): Promise<void>
}

export interface Wiring {
  stores: Stores
  config: Config
  log: Logger
  webRoot?: string | undefined
  /** Names the models and holds their keys. Without it there are none. */
  env?: Environment | undefined
}

export async function wire({ stores, config, log, webRoot, env = {} }: Wiring): Promise<Tracehound> {
  const { telemetry, workspace } = stores
  const logError =
    (message: string) =>
    (err: unknown, about: object = {}): void =>
      log.error({ err, ...about }, message)
  const onBug = logError('A rule failed')
  let settings = config
  let ownUrl = ''
  const publicUrl = (): string => settings.publicUrl ?? ownUrl
  const keyring = await openKeyring(workspace)
  const alertTargets = await openTargetBook(workspace, () => settings.alerts)

  const rulebook = await openRulebook({
    telemetry,
    workspace,
    config,
    onChange: () => engine.wake(),
    onBug,
  })
  const outbox = await openOutbox({
    workspace,
    targets: alertTargets.all,
    baseUrl: publicUrl,
    issueExists: async (issueId) => (await telemetry.issues.examples(issueId, 'newest', 1)).length > 0,
    onError: logError('Alerting failed'),
  })

  function plan(): ScanPlan {
    const edition = rulebook.current()
    const { prices, attributes } = settings
    const price = createPricer(prices)
    return {
      freshness: {
        recipe: stableId(VERSION, JSON.stringify([prices, attributes]), edition.id),
        quietBefore: Date.now() - Math.round(settings.closeAfterSeconds * 1000),
      },
      joiner: createJoiner(attributes),
      assemble: (changed) => assembleTurn(changed, price, attributes),
      check: edition.check,
    }
  }

  async function alert(turns: AlertedTurn[], findings: Finding[]): Promise<void> {
    if (alertTargets.all().length === 0) return
    for (const occasion of await findOccasions(turns, findings, telemetry.issues)) await outbox.raise(occasion)
  }

  const engine = createEngine({
    changes: telemetry.changes,
    plan,
    async onLive(turns, findings) {
      if (findings.length > 0) agents.investigator.notice()
      if (turns.length > 0) agents.evals.notice()
      await alert(turns, findings)
    },
    onError: logError('Scanning failed'),
  })
  const replays = createReplayStore({
    open: stores.openReplays,
    plan,
    rulebook,
    keep: () => settings.replay.keepTraces,
    onError: logError('Scanning a replay failed'),
  })
  const anyTurn = withReplays(telemetry, replays.open)
  const salt = saltIn(workspace)
  const redactor = createRedactor({
    salt,
    settings: () => settings.redact,
    onSlow: (pattern) => log.warn({ pattern }, 'A pattern for redaction is too slow, so a text was withheld whole'),
  })
  const intake = createIntake({
    redact: redactor.redact,
    onRefused: (reason) => log.debug({ reason }, 'A request was refused'),
    append: anyTurn.append,
    onCommitted: engine.wake,
    keepPace: engine.keepPace,
    onError: logError('Storing spans failed'),
  })
  const demo = await openDemo({ workspace, ownUrl: () => ownUrl, ownKey: keyring.ownKey })
  const preview = createPreviewer({ telemetry, plan, onBug })
  const { stop: stopAgents, ...agents } = await wireAgents({
    stores,
    rulebook,
    env,
    log,
    config: () => settings,
    ownUrl: () => ownUrl,
    keyring,
    onFound: alert,
    anyTurn,
    replayOptions: {
      reads: anyTurn.reads,
      uncheckedIn: replays.uncheckedIn,
      settings: () => settings.replay,
      env,
      tracerFor: async (replay) =>
        (await import('../agent/tracing.ts')).createTracer({ url: ownUrl, key: keyring.ownKey }, VERSION, replay),
    },
  })
  const data = createDataCare({
    ...agents,
    stores,
    replays,
    redactText: redactor.redactText,
    engine,
    log,
    settings: () => settings.retention,
  })
  const services: Services = {
    ...agents,
    publicUrl,
    owner: stores.owner ?? null,
    redaction: async () => ({ ...settings.redact, salt: await salt() }),
    keyring,
    telemetry,
    anyTurn,
    intake,
    engine,
    rulebook,
    outbox,
    demo,
    data,
    alertTargets,
    preview,
  }

  return {
    ...services,
    app: createApp(services, { version: VERSION, webRoot, onError: logError('A request failed') }),
    start(url) {
      ownUrl = url
      engine.start()
      outbox.start()
      data.start()
    },
    configure(changed) {
      settings = changed
      rulebook.configure(changed)
      agents.investigator.settingsChanged()
    },
    stopAgents,
    scanReplays: replays.drain,
    async close() {
      await demo.stop()
      await data.stop()
      await redactor.close()
      await engine.stop()
      await replays.close()
      await outbox.stop()
      await Promise.all([telemetry.close(), workspace.close()])
    },
  }
}
