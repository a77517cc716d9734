import { z } from 'zod'
import type { Case } from '../case.ts'
import { type Check, type CheckResult, checkResultSchema } from '../checks/check.ts'
import { passedAll, runCheck } from '../checks/index.ts'
import { type Subject, UNREAD } from '../conduct.ts'
import type { Replayer } from '../replay/index.ts'
import { type PromptText, type Replay, replaySchema, type Target } from '../replay/target.ts'
import type { Workbench } from '../workbench.ts'

export const OUTCOMES = ['pass', 'fail', 'diverged', 'error', 'unknown'] as const
export type Outcome = (typeof OUTCOMES)[number]

export const outcomeSchema = z
  .enum(OUTCOMES)
  .describe(
    'The last three are undecided. diverged: it left the recording before any check had failed. ' +
      'error: it could not be tried, or a check such as a judge broke down. unknown: no check could tell',
  )

export const trialSchema = z.object({
  outcome: outcomeSchema,
  why: z.string().describe('Empty for a pass'),
  checks: z.array(checkResultSchema),
  replay: replaySchema,
})

/** One replay of one case, and what the checks made of it. */
export type Trial = z.output<typeof trialSchema>

export interface Trying {
  target: Target
  prompt?: PromptText | undefined
  /** Besides the case's own expectations. One with a name is labelled by it. */
  checks?: { name?: string; check: Check }[]
}

/** It stores nothing but the traces, and rejects only when the signal aborts. */
export async function runTrial(
  bench: Workbench,
  replayer: Pick<Replayer, 'replay'>,
  tried: Case,
  { target, prompt, checks: extra = [] }: Trying,
  signal: AbortSignal,
): Promise<Trial> {
  return checkReplay(bench, tried, await replayer.replay(tried, target, prompt, signal), extra, signal)
}

export async function checkReplay(
  bench: Workbench,
  tried: Case,
  replay: Replay,
  extra: NonNullable<Trying['checks']>,
  signal: AbortSignal,
): Promise<Trial> {
  if (replay.ended === 'error') return { outcome: 'error', why: replay.note, checks: [], replay }
  const { system, history, input, source } = tried
  const subject: Subject = {
    ...replay,
    // A judge that saw the prompt on trial could tell the variants apart, and would hold each to its own standard.
    system,
    history,
    input,
    project: source?.project ?? '',
    isPartial: replay.ended !== 'answered',
    earlier: history.length > 0 ? [{ ...UNREAD, toolCalls: history.filter(({ role }) => role === 'tool').length }] : [],
  }
  const wanted: typeof extra = [...tried.expect.map((check) => ({ check })), ...extra]
  const checks: CheckResult[] = []
  // One at a time, so that a bound on trials is also a bound on calls to a judge.
  for (const { name, check } of wanted) {
    const result = await runCheck(check, subject, bench, { signal })
    signal.throwIfAborted()
    checks.push({ ...result, label: name ?? result.label })
  }
  return { ...decide(replay, checks), checks, replay }
}

function decide({ ended, note }: Replay, checks: CheckResult[]): Pick<Trial, 'outcome' | 'why'> {
  const first = (wanted: CheckResult['verdict']): string | undefined =>
    checks.filter(({ verdict }) => verdict === wanted).map(({ label, detail }) => `${label}: ${detail}`)[0]
  if (ended === 'unfinished') return { outcome: 'fail', why: note }
  const passed = passedAll(checks)
  if (passed === false) return { outcome: 'fail', why: first('fail') ?? '' }
  if (ended === 'diverged') return { outcome: 'diverged', why: note }
  if (passed) return { outcome: 'pass', why: '' }
  const error = first('error')
  return error ? { outcome: 'error', why: error } : { outcome: 'unknown', why: first('unknown') ?? 'It has no checks.' }
}
