import type { Case } from '../../evals/case.ts'
import { tally } from '../../evals/experiments/observation.ts'
import type { Trial } from '../../evals/experiments/trial.ts'
import { type Entry, hashOf } from './baseline.ts'

/** In the order of how much they matter. */
export const STATUSES = ['regressed', 'failed', 'undecided', 'known', 'fixed', 'passed'] as const
export type Status = (typeof STATUSES)[number]

type Counts = Omit<Entry, 'id' | 'hash'>

/** How one case stands against the baseline. `trials` counts those that were asked for. */
export interface Standing extends Entry {
  input: string
  status: Status
  /** Null with no baseline. The baseline says nothing of a case that is new or changed. */
  baseline: Counts | 'new' | 'changed' | null
  /** Of the first trial that explains the status. Empty if all passed. */
  why: string
  /** The trials that were run. */
  results: Trial[]
}

export interface Evaluation {
  exitCode: 0 | 1 | 2
  counts: Record<Status, number>
  cases: Standing[]
  /** The baseline's ids that the dataset no longer has. */
  missing: string[]
}

export interface Tried {
  tried: Case
  results: Trial[]
}

export function evaluate(all: Tried[], repeats: number, baseline?: Entry[]): Evaluation {
  const entries = baseline && new Map(baseline.map((entry) => [entry.id, entry]))
  const cases = all.map((one) => standingOf(one, repeats, entries))
  const count = (wanted: Status): number => cases.filter(({ status }) => status === wanted).length
  const counts = Object.fromEntries(STATUSES.map((status) => [status, count(status)])) as Evaluation['counts']
  const ids = new Set(cases.map(({ id }) => id))
  return {
    // A failure that was seen comes first, so that a pipeline which forgives outages does not forgive it too.
    exitCode: counts.regressed + counts.failed > 0 ? 1 : counts.undecided > 0 ? 2 : 0,
    counts,
    cases,
    missing: [...(entries?.keys() ?? [])].filter((id) => !ids.has(id)),
  }
}

function standingOf({ tried, results }: Tried, trials: number, entries: Map<string, Entry> | undefined): Standing {
  const [hash, entry] = [hashOf(tried), entries?.get(tried.id)]
  const { pass: passed, fail: failed } = tally(results)
  const unfinished = results.filter(({ replay }) => replay.ended === 'unfinished').length
  const before =
    entry?.hash === hash ? { passed: entry.passed, trials: entry.trials, unfinished: entry.unfinished } : undefined
  const status = statusOf({ passed, trials, unfinished }, failed, before)
  const telling = results.find(({ outcome }) => outcome !== 'pass' && (outcome === 'fail') !== (status === 'undecided'))
  return {
    id: tried.id,
    input: tried.input,
    status,
    why: telling?.why ?? (status === 'undecided' ? 'The run stopped before its turn.' : ''),
    passed,
    trials,
    unfinished,
    hash,
    baseline: entries ? (before ?? (entry ? 'changed' : 'new')) : null,
    results,
  }
}

function statusOf(now: Counts, failed: number, before: Counts | undefined): Status {
  if (failed > 0 && !before) return 'failed'
  if (failed > 0 && before && isWorse(now, failed, before)) return 'regressed'
  if (now.passed + failed < now.trials) return 'undecided'
  if (failed > 0) return 'known'
  return before && before.passed < before.trials ? 'fixed' : 'passed'
}

function isWorse(now: Counts, failed: number, before: Counts): boolean {
  if (before.passed === before.trials) return true
  // An agent that is down must not hide behind the cases that it used to get wrong.
  if (before.unfinished === 0 && now.unfinished === now.trials) return true
  // A flaky case is expected to fail now and then, but not every time in as many trials.
  return before.passed > 0 && now.passed === 0 && failed >= before.trials
}

/** Such as "1 of 3 passed, 3 of 3 in the baseline". Empty where the status says it all. */
export function describeStanding({ passed, trials, baseline }: Standing): string {
  const before = typeof baseline === 'string' ? undefined : baseline
  const isRepeated = trials > 1 || (before?.trials ?? 1) > 1
  return [
    typeof baseline === 'string' && `${baseline} since the baseline`,
    isRepeated && `${passed} of ${trials} passed`,
    isRepeated && before && `${before.passed} of ${before.trials} in the baseline`,
  ]
    .filter(Boolean)
    .join(', ')
}
