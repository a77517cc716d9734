import { z } from 'zod'
import type { Proportion } from '../../rules/issues/statistics.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { chanceOfRanks, chanceOfRates } from './chance.ts'
import {
  CALL_COUNTS,
  type CallCount,
  groupsOf,
  type Hits,
  ISSUE_COUNTS,
  type IssueCount,
  type Measure,
  measured,
  type Pair,
  SIZES,
  type Sizes,
} from './compare-queries.ts'
import { percent, rounded, tidy } from './numbers.ts'
import { chooseProject, condition, inProject, projectInput, scopeOf } from './project.ts'
import { records } from './query.ts'
import { NO_ROWS } from './run-sql.ts'

const MAX_P_VALUE = 0.05
const MAX_SHOWN = 6
const FEW_SESSIONS = 20

export function compare({ sql: door, reads }: Telemetry): Tool {
  return defineTool({
    name: 'compare',
    description:
      'Compares two groups of turns, such as periods or versions, in time, cost, failures and issues, and says whether chance explains each difference.',
    input: z.object({
      before: z.string().min(1).describe('A SQL condition on turns'),
      after: z.string().min(1).describe('Another'),
      project: projectInput,
    }),
    async run(input, context) {
      const project = await chooseProject(reads, input.project, context)
      const groups = groupsOf(inProject(door, project), condition(input.before), condition(input.after))
      const ask = <Row>(sql: string): Promise<Row[]> => records<Row>(door, groups + sql, context.signal)
      const [sizes] = (await ask<Sizes>(SIZES)) as [Sizes]
      const { everyone, first, last, shared } = sizes
      const [turns, sessions] = everyone
      if (turns.includes(0))
        throw new ToolError(`no closed turn meets the condition ${turns[0] ? 'after' : 'before'}`, NO_ROWS)
      if (shared > 0)
        throw new ToolError(`${shared} turns are in both groups`, 'Give conditions that exclude each other.')

      const measures = await ask<Measure>(measured(door.dialect))
      const issues = await ask<IssueCount>(ISSUE_COUNTS)
      const rate = (hits: Hits, tests: number): { p_value: number } => compareRates(hits, everyone, tests)
      const tests = measures.length + 2
      return {
        value: tidy({
          ...scopeOf(project),
          note: `Each pair is [before, after]. p_value counts sessions, not turns, and allows for the number of comparisons.${
            Math.min(...sessions) < FEW_SESSIONS ? ' With so few sessions, only a large difference can show.' : ''
          }`,
          turns,
          sessions,
          first_turn: first,
          last_turn: last,
          per_turn: Object.fromEntries(measures.map((one) => [one.measure, compareMeasure(one, turns, tests)])),
          with_findings: rate(sizes.flagged, tests),
          with_failed_tool_calls: rate(sizes.failing, tests),
          issues: issues
            .map(({ issue_id, title, hits }) => ({ issue_id, title, ...rate(hits, issues.length) }))
            .sort((a, b) => a.p_value - b.p_value)
            .slice(0, MAX_SHOWN),
          calls_that_changed_most: compareCalls(await ask<CallCount>(CALL_COUNTS), turns),
        }),
      }
    },
  })
}

/** With Bonferroni's correction: among enough comparisons, some always differ by luck. */
function verdict(chance: number, tests: number): { p_value: number; beyond_chance: boolean } {
  const pValue = Math.min(1, chance * tests)
  return { p_value: rounded(Math.max(pValue, 1e-6), 2), beyond_chance: pValue <= MAX_P_VALUE }
}

function compareRates(
  [hitTurns, hitSessions]: Hits,
  [turns, sessions]: Hits,
  tests: number,
): { p_value: number } & Record<string, unknown> {
  const hits = { turns: hitTurns, sessions: hitSessions }
  const rateOf = (side: 0 | 1): Proportion => ({ hits: hits.sessions[side], total: sessions[side] })
  return {
    ...hits,
    turns_percent: [percent(hits.turns[0], turns[0]), percent(hits.turns[1], turns[1])],
    change_in_points_percent: percent(hits.turns[1] / turns[1] - hits.turns[0] / turns[0], 1),
    sessions_percent: [percent(hits.sessions[0], sessions[0]), percent(hits.sessions[1], sessions[1])],
    ...verdict(chanceOfRates(rateOf(0), rateOf(1)), tests),
  }
}

function compareMeasure(measure: Measure, turns: Pair, tests: number): object {
  const unit = measure.measure.split('_').at(-1)
  const change = (statistic: 'median' | 'mean' | 'p95'): object => {
    const [before, after] = measure[statistic]
    return {
      [`${statistic}_${unit}`]: [before, after],
      ...(before !== null &&
        after !== null && {
          [`${statistic}_change_${unit}`]: after - before,
          [`${statistic}_change_percent`]: percent(after - before, before),
        }),
    }
  }
  const { known, sessions, rank_sum, ties } = measure
  return {
    known_in_turns: known[0] < turns[0] || known[1] < turns[1] ? known : undefined,
    ...change('median'),
    ...change('mean'),
    ...change('p95'),
    ...verdict(chanceOfRanks({ before: sessions[0], after: sessions[1], rankSum: rank_sum ?? 0, ties }), tests),
  }
}

function compareCalls(counts: CallCount[], turns: Pair): object[] {
  return counts
    .map(({ kind, name, calls, ms }) => {
      const perTurn = (side: 0 | 1): number | null =>
        calls[side] === 0 ? 0 : ms[side] === null ? null : ms[side] / turns[side]
      const [before, after] = [perTurn(0), perTurn(1)]
      const change = before === null || after === null ? null : after - before
      const [callsBefore, callsAfter] = [calls[0] / turns[0], calls[1] / turns[1]]
      return {
        sizes: [Math.abs(change ?? 0), Math.abs(callsAfter - callsBefore)] as const,
        shown: {
          [kind]: name,
          calls_per_turn: [callsBefore, callsAfter],
          per_turn_ms: [before, after],
          change_ms: change,
        },
      }
    })
    .sort((a, b) => b.sizes[0] - a.sizes[0] || b.sizes[1] - a.sizes[1])
    .slice(0, MAX_SHOWN)
    .map(({ shown }) => shown)
}
