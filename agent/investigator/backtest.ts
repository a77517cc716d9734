import { matchesIn } from '../../rules/custom/backtest.ts'
import { groupBy } from '../../store/group.ts'
import type { Example, Issues } from '../../store/issues.ts'
import { SqlError } from '../../store/sql.ts'
import type { Telemetry } from '../../store/telemetry.ts'

interface Matched {
  turnId: string
  spanIds: string[]
  message: string
}

export interface DraftBacktest {
  testedAt: number
  turnsChecked: number
  turnsMatched: number
  prompting: (Matched & { caught: boolean })[]
  others: Matched[]
  otherTurns: number
  /** The other matches that a model read and found nothing in. */
  healthy: number
}

const TURNS = 5000
const MAX_SHOWN = 20

/** The model's findings that a rule for the issue is to catch. */
export async function promptingFindings(issues: Issues, issueId: string): Promise<Example[]> {
  const examples = await issues.examples(issueId, 'newest', TURNS)
  return examples.filter(({ model, mark }) => model !== null && mark !== 'wrong').slice(0, MAX_SHOWN)
}

/** On the project's latest turns, and on those that prompted the rule, however old. Throws if it fails on any. */
export async function backtestDraft(
  { history, issues, investigations, sql: door }: Telemetry,
  { project, issueId }: { project: string; issueId: string },
  sql: string,
): Promise<DraftBacktest> {
  const findings = await promptingFindings(issues, issueId)
  const prompting = new Set(findings.map(({ turnId }) => turnId))
  const turnIds = [...new Set([...(await history.latestTurns(TURNS, project)), ...prompting])]
  const { matches, failure } = await matchesIn(door, sql, turnIds)
  if (failure) throw new SqlError(`it fails on ${failure.turns} of the turns: ${failure.error}`, failure.hint)

  const byTurn = groupBy(matches, ({ turnId }) => turnId)
  const others = turnIds.flatMap((turnId) => (prompting.has(turnId) ? [] : (byTurn.get(turnId)?.[0] ?? [])))
  const healthy = new Set(await investigations.foundHealthy(others.map(({ turnId }) => turnId)))
  const shown = ({ turnId, spanIds, message }: Matched): Matched => ({ turnId, spanIds, message })
  return {
    testedAt: Date.now(),
    turnsChecked: turnIds.length,
    turnsMatched: byTurn.size,
    prompting: findings.map((finding) => ({ ...shown(finding), caught: byTurn.has(finding.turnId) })),
    // The doubtful ones first, since they are what a person needs to see.
    others: others
      .toSorted((a, b) => Number(healthy.has(b.turnId)) - Number(healthy.has(a.turnId)))
      .slice(0, MAX_SHOWN)
      .map(shown),
    otherTurns: others.length,
    healthy: healthy.size,
  }
}
