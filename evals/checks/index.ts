import type { Run } from '../../agent/harness/agent.ts'
import type { Subject } from '../conduct.ts'
import type { Workbench } from '../workbench.ts'
import type { Check, CheckResult } from './check.ts'
import { checkByCode, STOPPED_SHORT } from './code.ts'
import { judge } from './judge.ts'
import { describeCheck } from './words.ts'

/** It never rejects for a fault of the check's or of a model's: that is a result with the verdict `error`. */
export async function runCheck(
  check: Check,
  subject: Subject,
  bench: Workbench,
  io: Pick<Run, 'signal' | 'pay'>,
): Promise<CheckResult> {
  const label = describeCheck(check)
  if (check.type !== 'judge') return { label, ...checkByCode(check, subject, bench.rulebook.current()) }
  return { label, ...(subject.isPartial ? STOPPED_SHORT : await judge(check, subject, bench, io)) }
}

/** One failure decides. Short of that, it has passed only if every check has. Null is "cannot tell". */
export function passedAll(results: CheckResult[]): boolean | null {
  if (results.some(({ verdict }) => verdict === 'fail')) return false
  return results.length > 0 && results.every(({ verdict }) => verdict === 'pass') ? true : null
}
