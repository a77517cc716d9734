import { z } from 'zod'
import { backtest } from '../../rules/custom/backtest.ts'
import { excerpt } from '../../store/format.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { defineTool, type Tool } from '../harness/tool.ts'
import { percent, tidy } from './numbers.ts'
import { chooseProject, latestTurns, projectInput, scopeOf } from './project.ts'
import { asToolError } from './query.ts'

const TURNS = 5000
const MAX_SHOWN = 8

export function testRule(telemetry: Telemetry): Tool {
  return defineTool({
    name: 'test_rule',
    description:
      'Tries a rule on the latest turns, and saves nothing. Its SELECT returns turn_id, span_ids, message and group_by.',
    input: z.object({ sql: z.string(), project: projectInput }),
    async run({ sql, project: given }, context) {
      const project = await chooseProject(telemetry.reads, given, context)
      const history = {
        ...telemetry.history,
        latestTurns: (limit: number) => latestTurns(telemetry.history, limit, project),
      }
      const { turnsChecked, turnsMatched, issues, examples, failure } = await backtest(
        { ...telemetry, history },
        {
          sql,
          turns: TURNS,
        },
      ).catch(asToolError)
      return {
        value: tidy({
          ...scopeOf(project),
          turns_checked: turnsChecked,
          turns_matched: turnsMatched,
          matched_percent: percent(turnsMatched, turnsChecked),
          failed_on: failure ?? undefined,
          note:
            turnsMatched === 0
              ? 'Nothing matched. Loosen one condition at a time, to see that the rule can match.'
              : undefined,
          largest_issues: issues.slice(0, MAX_SHOWN).map(({ groupBy, turns }) => ({ group_by: groupBy, turns })),
          examples: examples.slice(0, MAX_SHOWN).map(({ turnId, spanIds, message }) => ({
            turn_id: turnId,
            span_id: spanIds[0],
            message: excerpt(message, 240),
          })),
        }),
      }
    },
  })
}
