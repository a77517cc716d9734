import type { Finding } from '../store/finding.ts'
import type { SqlResult } from '../store/sql.ts'
import type { Turn } from '../store/turn.ts'
import { type Checker, checkTurns } from './check.ts'
import { queryTurns } from './custom/query.ts'
import { asRule } from './custom/rule.ts'
import type { Rule } from './rule.ts'
import type { RuleEntry } from './rulebook.ts'

export interface Scanner extends Pick<Checker, 'resolve' | 'history' | 'onRecalled'> {
  entries: RuleEntry[]
  runSql(sql: string, turnIds: string[]): Promise<SqlResult>
  /** A built-in rule threw, which is a bug of ours. */
  onBug(error: unknown, about: { rule: string; turnId: string }): void
}

export interface Scan {
  findings: Finding[]
  /** By rule: why it failed, and how many turns that left unchecked. */
  failed: Map<string, { error: unknown; turns: number }>
}

/** Runs the built-in rules and the user's SQL rules on a batch of stored turns. */
export async function scanTurns(turns: Turn[], { entries, runSql, onBug, ...checker }: Scanner): Promise<Scan> {
  const failed: Scan['failed'] = new Map()
  const rules: Rule[] = []
  for (const { rule, custom } of entries) {
    if (!custom) {
      rules.push(rule)
      continue
    }
    if (custom.problem) continue
    const isWanted = (turn: Turn): boolean =>
      [undefined, ...turn.toolCalls].some((call) => checker.resolve(rule, { ...turn, ...call }).enabled)
    const turnIds = turns.filter((turn) => turn.isAgent && turn.closed && isWanted(turn)).map((turn) => turn.turnId)
    if (turnIds.length === 0) continue
    const { matches, error, failed: missed } = await queryTurns((ids) => runSql(custom.sql, ids), turnIds)
    if (error) failed.set(rule.id, { error, turns: missed })
    rules.push(asRule(custom, matches))
  }
  const onRuleError = (rule: Rule, error: unknown, { turnId }: Turn): void => {
    failed.set(rule.id, { error, turns: (failed.get(rule.id)?.turns ?? 0) + 1 })
    onBug(error, { rule: rule.id, turnId })
  }
  return { findings: await checkTurns(turns, { ...checker, rules, onRuleError }), failed }
}
