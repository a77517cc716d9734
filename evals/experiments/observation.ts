import { chanceOfExcess, type Proportion } from '../../rules/issues/statistics.ts'
import { type Case, familyOf } from '../case.ts'
import type { Outcome, Trial } from './trial.ts'

export type Measure = 'durationMs' | 'costUsd' | 'tokens'

/** All that a comparison needs of a trial. */
export interface Observation extends Record<Measure, number | null> {
  caseId: string
  family: string
  outcome: Outcome
}

export function observe(tried: Case, { outcome, replay }: Trial): Observation {
  // A replay that stopped short would look quick and cheap.
  const whole = replay.ended === 'answered' || replay.ended === 'unfinished' ? replay : undefined
  return {
    caseId: tried.id,
    family: familyOf(tried),
    outcome,
    durationMs: whole?.durationMs ?? null,
    costUsd: whole?.costUsd ?? null,
    tokens: whole?.tokens ?? null,
  }
}

type Tally = Record<Outcome, number>

export function tally(trials: Pick<Observation, 'outcome'>[]): Tally {
  const counts = { pass: 0, fail: 0, diverged: 0, error: 0, unknown: 0 }
  for (const { outcome } of trials) counts[outcome]++
  return counts
}

export const CHANGES = ['broken', 'fixed', 'flaky', 'undecided', 'failing', 'passing'] as const
export type Change = (typeof CHANGES)[number]

/** What became of one case, by its repeats on each side. An undecided trial can hide no break and claim no fix. */
export function changeOf(before: Pick<Observation, 'outcome'>[], after: Pick<Observation, 'outcome'>[]): Change {
  const [was, is] = [tally(before), tally(after)]
  if ((was.pass && was.fail) || (is.pass && is.fail)) {
    if (passesMore(was, is)) return 'broken'
    return passesMore(is, was) && is.pass + is.fail === after.length ? 'fixed' : 'flaky'
  }
  if (is.fail && (was.pass || was.fail)) return was.pass ? 'broken' : 'failing'
  if (is.pass && is.pass === after.length && (was.pass || was.fail)) return was.fail ? 'fixed' : 'passing'
  return 'undecided'
}

/** By Fisher's exact test, at 5% for both directions together. */
function passesMore(one: Tally, other: Tally): boolean {
  const share = ({ pass, fail }: Tally): Proportion => ({ hits: pass, total: pass + fail })
  return chanceOfExcess(share(one), share(other)) <= 0.025
}
