import type { Provider } from '../../agent/harness/provider.ts'
import { ASSISTANT, OWN_PROJECT } from '../../agent/own-project.ts'
import { noModel, OWN_FAULT, Refusal, withHint } from '../../agent/refusal.ts'
import type { ReplayTrace, Tracer } from '../../agent/tracing.ts'
import type { Unchecked } from '../../rules/replays.ts'
import type { Reads } from '../../store/reads.ts'
import { newReplayId } from '../../store/replays.ts'
import type { Case } from '../case.ts'
import type { Part, Workbench } from '../workbench.ts'
import { createArrivals, readScanned } from './arrivals.ts'
import { replayOnAssistant } from './assistant.ts'
import { type Attempt, type Outcome, projectOf } from './attempt.ts'
import { runCommand } from './command.ts'
import { figuresOf, stepsOfTrace, UNKNOWN_FIGURES } from './figures.ts'
import { headersFor, postToAgent } from './http.ts'
import { replayOnModel } from './model.ts'
import { type AgentRun, timed } from './own-agent.ts'
import type { ReplaySettings } from './settings.ts'
import type { PromptText, Replay, Target } from './target.ts'

export interface Replayer extends Part {
  /** Throws a `Refusal` if no case could be replayed against it, as with no model. It calls nothing. */
  vet(target: Target): void
  /** Resolves once its trace has been scanned. It rejects only when the signal aborts. */
  replay(
    replayed: Case,
    target: Target,
    prompt: PromptText | undefined,
    signal: AbortSignal,
    traceId?: string,
  ): Promise<Replay>
  /** The rest of a replay whose command has just been run elsewhere, under that trace id. */
  conclude(replayed: Case, traceId: string, run: AgentRun, signal: AbortSignal): Promise<Replay>
}

/** What only the wiring can give. */
export interface ReplayOptions {
  /** These find a replay's turn too. */
  reads: Reads
  uncheckedIn(traceId: string): Unchecked
  settings(): ReplaySettings
  /** For the headers in the config file, and for a command. */
  env: Record<string, string | undefined>
  tracerFor(replay: ReplayTrace): Promise<Tracer>
}

export async function openReplayer(bench: Workbench, options: ReplayOptions): Promise<Replayer> {
  const { reads, uncheckedIn, settings, env } = options
  const awaitSpans = createArrivals(reads)
  const stopper = new AbortController()
  const running = new Set<Promise<unknown>>()

  function providerOf({ model }: { model?: string | undefined }): Provider {
    const provider = model ? bench.models.providerNamed(model) : bench.models.providerFor('chat')
    if (!provider) throw noModel(bench.models)
    if (typeof provider === 'string') throw new Refusal('invalid', provider, 'Name another model, or leave it out.')
    return provider
  }

  async function traced<Result>(replay: ReplayTrace, work: (tracer: Tracer) => Promise<Result>): Promise<Result> {
    const tracer = await options.tracerFor(replay)
    return work(tracer).finally(() => tracer.flush().then(tracer.close))
  }

  async function withFigures({ traceId, signal }: Attempt, outcome: Outcome): Promise<Replay> {
    const detail = await readScanned(reads, traceId, signal)
    const figures = figuresOf(detail)
    const unchecked = figures.findings ? { ...uncheckedIn(traceId), ...outcome.unchecked } : {}
    for (const { rule } of figures.findings ?? []) delete unchecked[rule]
    return { traceId: detail && traceId, divergence: null, ...figures, ...outcome, unchecked }
  }

  async function afterAgent(attempt: Attempt, run: AgentRun, agent: string, hasExited: boolean): Promise<Replay> {
    const { replayed, traceId, signal } = attempt
    const { ended, text, durationMs } = run
    const answeredAt = Date.now()
    const isAnswer = ended === 'answered'
    // Also when it was cancelled, since only the root closes the turn.
    await traced({ traceId, project: projectOf(replayed) }, async (tracer) =>
      tracer.enclose({ question: replayed.input, durationMs, endTime: answeredAt, ended, text }),
    )
    signal.throwIfAborted()
    if (ended === 'error') return notTried(text)
    await awaitSpans({ traceId, agent, answeredAt, hasExited, limitMs: settings().spanWaitSeconds * 1000, signal })
    const [output, note] = isAnswer ? [text, ''] : ['', text]
    const steps = await stepsOfTrace(reads, bench.record, traceId, output)
    return withFigures(attempt, { ended, note, output, durationMs, steps })
  }

  async function replayOn(target: Target, attempt: Attempt): Promise<Replay> {
    const { replayed, traceId } = attempt
    const limitMs = Math.ceil(settings().timeoutSeconds * 1000)
    const subject = { sessionId: undefined, user: undefined, question: replayed.input }
    switch (target.type) {
      case 'model': {
        const [provider, agent] = [providerOf(target), replayed.source?.agent ?? 'replay']
        const project = projectOf(replayed)
        const outcome = await traced({ traceId, project, resultsAreData: project === OWN_PROJECT }, (tracer) =>
          replayOnModel(attempt, provider, tracer.start({ ...subject, agent }), settings()),
        )
        return withFigures(attempt, outcome)
      }
      case 'assistant': {
        const chosen = { provider: providerOf(target), settings: target.settings }
        const outcome = await traced({ traceId, project: OWN_PROJECT, resultsAreData: true }, (tracer) =>
          replayOnAssistant(attempt, chosen, () => tracer.start({ ...subject, agent: ASSISTANT }), bench),
        )
        return withFigures(attempt, outcome)
      }
      case 'http': {
        const headers = headersFor(target.url, settings(), env)
        const run = await timed(() => postToAgent(attempt, target.url, headers, limitMs))
        return afterAgent(attempt, run, target.url, false)
      }
      case 'command': {
        const run = await timed(() => runCommand(attempt, target.command, { env, serverUrl: bench.ownUrl(), limitMs }))
        return afterAgent(attempt, run, target.command, true)
      }
    }
  }

  /** Whatever goes wrong is a replay that ended in an error, and a server that stops waits for it. */
  async function guarded(given: AbortSignal, work: (signal: AbortSignal) => Promise<Replay>): Promise<Replay> {
    given.throwIfAborted()
    const signal = AbortSignal.any([given, stopper.signal])
    const done = work(signal).catch((error) => {
      if (signal.aborted) return notTried('The server stopped before it was done.')
      if (error instanceof Refusal) return notTried(withHint(error))
      bench.onError(error)
      return notTried(OWN_FAULT)
    })
    running.add(done)
    const replay = await done.finally(() => running.delete(done))
    given.throwIfAborted()
    return replay
  }

  return {
    tools: [],
    vet(target) {
      if (target.type === 'http') headersFor(target.url, settings(), env)
      else if (target.type !== 'command') providerOf(target)
      else if (!target.command.trim())
        throw new Refusal('invalid', 'the command is empty', 'Give the line that runs your agent.')
    },
    replay: (replayed, target, prompt, given, traceId = newReplayId()) =>
      guarded(given, (signal) => replayOn(target, { replayed, prompt, traceId, signal })),
    conclude: (replayed, traceId, run, given) =>
      guarded(given, (signal) => afterAgent({ replayed, prompt: undefined, traceId, signal }, run, traceId, true)),
    async stop() {
      stopper.abort()
      await Promise.all(running)
    },
  }
}

function notTried(note: string): Replay {
  const nothing = { traceId: null, divergence: null, steps: [], output: null, durationMs: null }
  return { ...UNKNOWN_FIGURES, ...nothing, ended: 'error', note }
}
