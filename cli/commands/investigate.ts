import { setTimeout as sleep } from 'node:timers/promises'
import type { Answer, Investigation, Run } from '../../api/types.ts'
import { type Client, callApi, type Destination, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { watchForInterrupt } from '../interrupt.ts'
import { createRunProgress, type Outcome, printOutcome } from '../investigator/run-text.ts'
import { completeId } from '../issue-id.ts'
import { print, printable, warn } from '../terminal.ts'

export interface InvestigateOptions extends Destination {
  project?: string | undefined
  /** The start of its id. */
  issue?: string | undefined
  json?: boolean | undefined
}

const POLL_MS = 200
/** Polls in a row that may get no answer. */
const MOST_MISSES = 15
const INTERRUPTED = 130

export async function investigate(options: InvestigateOptions): Promise<void> {
  const { project, issue, json } = options
  const { signal } = watchForInterrupt(() => {
    process.exitCode ??= INTERRUPTED
  })
  await withClient(options, { create: false, runsAgents: true }, async (client) => {
    // Turns that are still to be scanned may open the very issues that want a report.
    await client.settle()
    const body = issue === undefined ? { project } : { issueId: await completeId(client, issue) }
    if (signal.aborted) {
      process.exitCode = INTERRUPTED
      return
    }
    const started = await callApi<Answer<'POST /api/investigator/runs'>>(client, '/api/investigator/runs', body)
    const run = started.run && (await follow(client, started.run, signal, json ? undefined : createRunProgress()))
    const outcome = await outcomeOf(client, run)

    // The escapes of `printable` are JSON's too.
    if (json) print(printable(JSON.stringify(outcome, null, 2)))
    else if (run) printOutcome(run, outcome, client.isTemporary ? undefined : client.name)
    else print(printable(`Nothing to do${project ? ` in ${project}` : ''}: no turn to read, and no issue to explain.`))
    const trouble = run && troubleOf(run)
    if (trouble) warn(trouble.reason)
    process.exitCode = trouble?.code ?? 0
  })
}

async function follow(client: Client, started: Run, signal: AbortSignal, tell?: (run: Run) => void): Promise<Run> {
  const path = `/api/investigator/runs/${started.runId}`
  let [run, misses] = [started, 0]
  tell?.(run)
  // A job that was cancelled takes a moment to stop, and only then is its cost known.
  while (run.state === 'running' || run.jobs.some(({ state }) => state === 'running')) {
    await sleep(POLL_MS)
    try {
      const cancels = signal.aborted && run.state === 'running'
      run = await (cancels ? callApi<Run>(client, `${path}/cancel`, {}) : callApi<Run>(client, path))
      misses = 0
    } catch (error) {
      if (!(error instanceof UsageError)) throw error
      if (++misses >= MOST_MISSES)
        throw new UsageError(`${error.message}\nThe run is kept, at ${client.name}/runs/${run.runId}`)
    }
    if (!signal.aborted) tell?.(run)
  }
  return run
}

async function outcomeOf(client: Client, run: Run | null): Promise<Outcome> {
  const outcome: Outcome = { run, reports: [], drafts: [] }
  for (const { issueId, reportId, draftId } of run?.jobs ?? []) {
    if (!issueId || !(reportId || draftId)) continue
    const { reports, draft } = await callApi<Investigation>(client, `/api/issues/${issueId}/investigation`)
    const report = reports.find((one) => one.reportId === reportId)
    if (report) outcome.reports.push({ issueId, ...report })
    if (draft && draft.draftId === draftId) outcome.drafts.push(draft)
  }
  return outcome
}

function troubleOf({ state, note, counts, jobs }: Run): { code: number; reason: string } | null {
  if (state === 'cancelled') return { code: INTERRUPTED, reason: 'The run was cancelled. What it found stays.' }
  if (state === 'waiting') {
    const left = `${counts.jobsLeft} of ${counts.jobs}`
    return {
      code: 1,
      reason: `The run waits, with ${left} jobs left. ${note ?? ''}\nThe same command takes it up again.`,
    }
  }
  const reasons = new Set(jobs.filter((job) => job.state === 'failed').map(({ outcome }) => outcome))
  if (reasons.size === 0) return null
  const allFailed = !jobs.some((job) => job.state === 'done')
  const summary = allFailed ? 'The run failed' : `${counts.jobsFailed} of ${counts.jobs} jobs failed`
  return { code: allFailed ? 1 : 0, reason: `${summary}: ${[...reasons].join('\n')}` }
}
