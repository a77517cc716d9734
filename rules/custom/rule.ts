import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { Detection, Rule } from '../rule.ts'
import type { CustomRule } from './definition.ts'
import type { Match } from './query.ts'

const MAX_FINDINGS_IN_A_TURN = 100

/** A custom rule as the engine sees any other, given what its SQL matched in a batch. */
export function asRule({ id, title, advice, severity, enabled, issue }: CustomRule, matches: Match[] = []): Rule {
  const byTurn = groupBy(matches, (match) => match.turnId)
  return {
    id,
    summary: title || id,
    advice: advice ?? '',
    severity,
    enabled,
    options: {},
    check(turn): Detection[] {
      const found = byTurn.get(turn.turnId) ?? []
      if (found.length === 0 || (issue && issue.project !== turn.project)) return []
      const known = new Set(turn.spans.map((span) => span.spanId))
      const calls = new Map(turn.toolCalls.map((call) => [call.callId, call]))
      // SQL gives rows in no fixed order, and a finding's id must not depend on it.
      const inOrder = found.toSorted((a, b) => `${a.spanIds} ${a.message}`.localeCompare(`${b.spanIds} ${b.message}`))
      return inOrder.slice(0, MAX_FINDINGS_IN_A_TURN).map((match) => {
        const spanIds = match.spanIds.filter((spanId) => known.has(spanId))
        const about = spanIds.flatMap((spanId) => calls.get(spanId) ?? [])
        const group = issue ? '' : excerpt(match.groupBy.join(', '))
        return {
          agent: about[0]?.agent,
          tool: about[0]?.tool,
          groupBy: match.groupBy,
          issueId: issue?.issueId,
          key: JSON.stringify([match.groupBy, spanIds.toSorted()[0]]),
          title: `${title || id}${group && ` (${group})`}`,
          message: match.message || title || id,
          calls: about,
          spanIds,
        }
      })
    },
  }
}
