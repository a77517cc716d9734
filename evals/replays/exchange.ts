import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Case } from '../case.ts'

const MOST_LISTED = 40

/** One of a turn's cases. None is picked for whoever does not know that there are several. */
export function caseAt(cases: Case[], exchange: number | undefined): Case {
  const numberOf = ({ source }: Case): number => source?.exchange ?? 1
  const [found, another] = cases.filter((one) => numberOf(one) === (exchange ?? numberOf(one)))
  if (found && !another) return found
  const lines = cases.slice(0, MOST_LISTED).map((one) => `  ${numberOf(one)}. ${excerpt(one.input, 100)}`)
  throw new Refusal(
    'invalid',
    `the turn holds ${formatCount(cases.length, 'request')}${found ? '' : `, and none is number ${exchange}`}`,
    ['Give the number of one as the exchange:', ...lines, ...(cases.length > MOST_LISTED ? ['  …'] : [])].join('\n'),
  )
}
