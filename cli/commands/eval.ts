import { writeFile } from 'node:fs/promises'
import { parse } from 'node:path'
import { Refusal } from '../../agent/refusal.ts'
import type { Case } from '../../evals/case.ts'
import { readLines } from '../../evals/datasets/lines.ts'
import { LIMITS } from '../../evals/experiments/experiment.ts'
import type { Edition } from '../../rules/rulebook.ts'
import { formatCount } from '../../store/format.ts'
import { remoteClient } from '../client.ts'
import { loadConfig } from '../config.ts'
import { UsageError } from '../errors.ts'
import { readBaseline, writeBaseline } from '../eval/baseline.ts'
import { readCases, vetOutput } from '../eval/files.ts'
import { junitOf } from '../eval/junit.ts'
import { type Evaluation, evaluate } from '../eval/standing.ts'
import { withTemporaryServer } from '../eval/temporary-server.ts'
import { printEvaluation } from '../eval/text.ts'
import { tryAll } from '../eval/trials.ts'
import { watchForInterrupt } from '../interrupt.ts'
import { promptFileOf, type TargetFlags, targetOf } from '../replay/target.ts'
import { print, warn } from '../terminal.ts'
import { sendFiles } from './import.ts'

export interface EvalOptions extends TargetFlags {
  repeats: number
  concurrency: number
  baseline?: string
  saveBaseline?: string
  junit?: string
  json?: boolean
  traces?: string[]
  host: string
  port?: number
  grpcPort?: number
  config?: string
}

/** An agent that is running already cannot be told an address, so it finds the collector where exporters look. */
const USUAL_PORTS = { port: 4318, grpcPort: 4317 }

export async function evalFile(file: string, options: EvalOptions): Promise<void> {
  const { repeats, concurrency, host, traces } = options
  for (const flag of ['repeats', 'concurrency'] as const)
    if (options[flag] > LIMITS[flag]) throw new UsageError(`--${flag} is at most ${LIMITS[flag]}.`)
  const trying = { target: targetOf(options), prompt: await promptFileOf(options) }
  const config = loadConfig(options.config)
  const cases = await readCases(file, readLines, '"tracehound datasets export NAME > FILE" writes one.')
  const baseline =
    options.baseline === undefined
      ? undefined
      : await readCases(options.baseline, readBaseline, 'Make a baseline with --save-baseline.')
  await vetOutputs(file, options)

  const interrupted = (): void => {
    warn('Interrupted. No file was written.')
    process.exitCode = 130
  }
  const { signal } = watchForInterrupt(interrupted)
  const isHttp = trying.target.type === 'http'
  const usual = isHttp && options.port === undefined ? USUAL_PORTS : undefined
  const ports = { port: options.port ?? usual?.port, grpcPort: options.grpcPort ?? usual?.grpcPort }
  const tried = await withTemporaryServer({ config, env: process.env, host, ...ports }, async (server) => {
    try {
      server.evals.replayer.vet(trying.target)
    } catch (error) {
      const lacksModel = !isHttp && error instanceof Refusal && error.reason === 'conflict'
      throw lacksModel ? withoutServer(error, trying.target.type) : error
    }
    vetRules(cases, server.rulebook.current())
    if (traces) await sendFiles(remoteClient(server.url, server.key), traces)
    if (isHttp) warn(`Taking the agent's spans at ${server.url}${ports.grpcPort ? describeGrpc(server.grpcUrl) : ''}`)
    return tryAll(
      cases.map((one) => ({ tried: one })),
      { repeats, concurrency, signal },
      (item) => server.evals.tryCase(item.tried, trying, signal),
    )
  })

  const evaluation = evaluate(tried, repeats, baseline)
  if (options.json) print(JSON.stringify({ ...evaluation, ...(signal.aborted && { exitCode: 130 }) }, null, 2))
  else printEvaluation(evaluation)
  if (signal.aborted) return interrupted()
  process.exitCode = evaluation.exitCode
  explainLostSpans(evaluation, trying.target.type)
  if (options.junit) await writeFile(options.junit, junitOf(parse(file).name, evaluation))
  await keepBaseline(evaluation, options)
}

/** The usual hint says how to start a server with a model, but this command reads its own environment. */
function withoutServer({ message }: Refusal, target: string): UsageError {
  const own = target === 'model' ? ' Or run your own agent, with --command or --url.' : ''
  return new UsageError(`${message}\nSet ANTHROPIC_API_KEY, OPENAI_API_KEY or TRACEHOUND_MODEL for this command.${own}`)
}

/** An agent that was set up for production sends to a fixed address, and begins a trace of its own. */
function explainLostSpans({ cases }: Evaluation, target: string): void {
  const isLost = cases.some(({ results }) =>
    results.some(({ outcome, replay }) => outcome === 'unknown' && replay.findings === null),
  )
  if (!isLost) return
  const needs = {
    command: 'export to the address in OTEL_EXPORTER_OTLP_ENDPOINT, and continue the trace in TRACEPARENT',
    http: 'export to the address above, and continue the trace in the traceparent header',
  }[target]
  if (needs) warn(`For its spans to arrive, your agent must ${needs}. See docs/replay.md.`)
}

function vetRules(cases: Case[], { entries }: Edition): void {
  const known = entries.map(({ rule }) => rule.id)
  for (const { id, expect } of cases) {
    for (const check of expect) {
      if (check.type === 'rule' && check.rule && !known.includes(check.rule))
        throw new UsageError(
          `The case ${id} expects the rule ${check.rule} to stay quiet, but the rules are: ${known.join(', ')}.`,
        )
    }
  }
}

function describeGrpc(url: string | null): string {
  return url ? `, and by gRPC at ${url}` : '. Its gRPC port is in use: choose another with --grpc-port.'
}

async function vetOutputs(file: string, options: EvalOptions): Promise<void> {
  const { baseline, saveBaseline, junit, promptFile, config, traces = [] } = options
  const inputs = [file, promptFile, config, ...traces]
  if (saveBaseline !== undefined) await vetOutput('--save-baseline', saveBaseline, inputs)
  if (junit !== undefined) await vetOutput('--junit', junit, [...inputs, baseline, saveBaseline])
}

async function keepBaseline({ cases, counts, missing }: Evaluation, options: EvalOptions): Promise<void> {
  const { baseline, saveBaseline } = options
  if (!saveBaseline) {
    const isStale = counts.fixed + missing.length > 0 || cases.some((one) => typeof one.baseline === 'string')
    // Saving it now would forgive what has just broken.
    if (isStale && counts.regressed + counts.failed === 0)
      warn(`The baseline is out of date. To hold later runs to this one, add --save-baseline ${baseline}`)
    return
  }
  // Such a trial would be saved as a failure, which later runs would be forgiven.
  const open = cases.filter(
    ({ results, trials }) => results.filter(({ outcome }) => outcome === 'pass' || outcome === 'fail').length < trials,
  )
  if (open.length > 0)
    return warn(`The baseline was not saved: ${formatCount(open.length, 'case')} had undecided trials.`)
  await writeFile(saveBaseline, writeBaseline(cases))
  const accepted = cases.filter(({ passed, trials }) => passed < trials).length
  warn(`Saved ${saveBaseline}${accepted > 0 ? `, which accepts ${formatCount(accepted, 'failing case')}` : ''}.`)
}
